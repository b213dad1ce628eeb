#pragma once

#include <vector>

#include "scrapers/source/scheduler.h"

namespace batchsight {

// The table of schedulers.
const std::vector<SchedulerKind>& SchedulerKinds();

}  // namespace batchsight
