#pragma once

#include "scrapers/source/scheduler.h"

namespace batchsight::gridengine {

// Grid Engine and its descendants, read through their client commands.
SchedulerKind Kind();

}  // namespace batchsight::gridengine
