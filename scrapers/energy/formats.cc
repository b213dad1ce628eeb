#include "scrapers/energy/formats.h"

#include <vector>

#include "scrapers/text/strings.h"
#include "scrapers/text/values.h"

namespace batchsight::energy {
namespace {

Amount NumberBefore(std::string_view unit, std::string_view text) {
  const std::vector<std::string_view> words = Words(text);
  return words.size() >= 2 && words[1] == unit ? ParseCount(words[0]) : std::nullopt;
}

}  // namespace

Amount ParseCrayEnergy(std::string_view text) { return NumberBefore("J", text); }

absl::StatusOr<double> ParseDcmiPower(std::string_view text) {
  Amount watts;
  std::string_view state;
  while (!text.empty()) {
    std::string_view line = Trim(TakeUntil(text, '\n'));
    if (TakePrefix(line, "Instantaneous power reading:")) watts = NumberBefore("Watts", line);
    if (TakePrefix(line, "Power reading state is:")) state = Trim(line);
  }
  if (state == "deactivated")
    return absl::UnavailableError("the BMC says that its power reading is deactivated");
  if (!watts || state != "activated") return absl::DataLossError("ipmitool printed no power");
  return *watts;
}

}  // namespace batchsight::energy
