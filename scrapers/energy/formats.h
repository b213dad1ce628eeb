#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "scrapers/model/units.h"

namespace batchsight::energy {

// The joules in /sys/cray/pm_counters/energy: "1234 J", to which newer systems add a timestamp.
Amount ParseCrayEnergy(std::string_view text);

// The present watts in the output of `ipmitool dcmi power reading`.
absl::StatusOr<double> ParseDcmiPower(std::string_view text);

}  // namespace batchsight::energy
