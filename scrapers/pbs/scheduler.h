#pragma once

#include "scrapers/source/scheduler.h"

namespace batchsight::pbs {

SchedulerKind TorqueKind();

// OpenPBS and PBS Pro.
SchedulerKind PbsKind();

}  // namespace batchsight::pbs
