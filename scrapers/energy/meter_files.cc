#include "scrapers/energy/meter_files.h"

#include <algorithm>

#include "fmt/format.h"
#include "scrapers/text/strings.h"
#include "scrapers/text/values.h"

namespace batchsight::energy {
namespace {

std::string NameIn(const Directory& sys, const std::string& directory) {
  return std::string(Trim(sys.Read((directory + "/name").c_str()).value_or("")));
}

// A package includes its zones "core" and "uncore", but not "dram". "psys" overlaps them all.
// AMD's zones are called intel-rapl too, and intel-rapl-mmio repeats a package.
std::vector<RaplZone> FindRaplZones(const Directory& sys) {
  std::vector<RaplZone> zones;
  for (const std::string& entry : Directory(sys, "class/powercap").Entries()) {
    if (!entry.starts_with("intel-rapl:")) continue;
    const std::string zone = "class/powercap/" + entry;
    const std::string name = NameIn(sys, zone);
    if (!name.starts_with("package-") && name != "dram") continue;
    zones.push_back({zone + "/energy_uj",
                     Times(sys.Number((zone + "/max_energy_range_uj").c_str()), 1e-6),
                     name == "dram"});
  }
  if (std::ranges::all_of(zones, &RaplZone::is_dram)) zones.clear();
  return zones;
}

// Most kernels keep the meter's files, and some its name, with the ACPI device.
std::vector<std::string> FindAcpiMeters(const Directory& sys) {
  std::vector<std::string> files;
  for (const std::string& entry : Directory(sys, "class/hwmon").Entries()) {
    const std::string monitor = "class/hwmon/" + entry;
    std::string name = NameIn(sys, monitor);
    if (name.empty()) name = NameIn(sys, monitor + "/device");
    if (name != "power_meter") continue;
    for (const char* place : {"", "/device"}) {
      const std::string file = fmt::format("{}{}/power1_average", monitor, place);
      if (!sys.Has(file)) continue;
      files.push_back(file);
      break;
    }
  }
  return files;
}

}  // namespace

MeterFiles FindMeterFiles(const Directory& sys) {
  constexpr const char* kCrayFile = "cray/pm_counters/energy";
  return {FindRaplZones(sys), FindAcpiMeters(sys), sys.Has(kCrayFile) ? kCrayFile : ""};
}

}  // namespace batchsight::energy
