#pragma once

#include "exporter/config/setting.h"
#include "exporter/energy/options.h"

namespace batchsight {

// The key `energy`.
EnergyOptions ReadEnergy(const Setting& setting);

}  // namespace batchsight
