#include "exporter/config/energy_config.h"

#include <algorithm>

#include "exporter/config/exception_config.h"
#include "re2/re2.h"

namespace batchsight {

EnergyOptions ReadEnergy(const Setting& setting) {
  setting.AllowKeys({"pue", "grams_per_kwh", "price_per_kwh", "idle", "meters_without_gpus"});
  EnergyOptions options;
  EnergyFactors& factors = options.factors;
  for (const auto& [key, factor] : {std::pair("pue", &factors.pue),
                                    {"grams_per_kwh", &factors.grams_per_kwh},
                                    {"price_per_kwh", &factors.price_per_kwh}}) {
    if (setting[key].present()) setting[key].ReadNumber(factor->emplace());
  }
  if (factors.pue && (factors.pue < 1 || factors.pue > 10))
    setting["pue"].Fail("expected the facility's power over the nodes' power, such as 1.3");

  for (const Setting& item : setting["idle"].Items()) {
    item.AllowKeys({"nodes", "watts"});
    if (!item["nodes"].present() || !item["watts"].present())
      item.Fail("give `nodes`, a pattern for their names, and `watts`");
    double watts = 0;
    item["watts"].ReadNumber(watts);
    for (const Setting& pattern : item["nodes"].Items())
      options.idle.push_back({ReadPattern(pattern), watts});
  }
  for (const Setting& item : setting["meters_without_gpus"].Items()) {
    std::string name;
    item.ReadText(name);
    if (name != "acpi" && name != "ipmi" && name != "scheduler") {
      item.Fail("expected acpi, ipmi or scheduler");
      continue;
    }
    options.without_gpus.push_back(
        static_cast<Meter>(std::ranges::find(kMeterNames, name) - kMeterNames.begin()));
  }
  return options;
}

}  // namespace batchsight
