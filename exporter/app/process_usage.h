#pragma once

#include "exporter/metrics/health.h"

namespace batchsight {

// This process's, as of now.
ProcessUsage ReadProcessUsage();

}  // namespace batchsight
