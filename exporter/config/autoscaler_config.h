#pragma once

#include <memory>

#include "exporter/autoscaling/options.h"
#include "exporter/config/setting.h"

namespace batchsight {

// Reads the key `autoscaler`.
AutoscalerOptions ReadAutoscaler(const Setting& setting);

}  // namespace batchsight
