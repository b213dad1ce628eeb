#pragma once

#include "scrapers/source/scheduler.h"

namespace batchsight::lsf {

// IBM Spectrum LSF, read through its client commands.
SchedulerKind Kind();

}  // namespace batchsight::lsf
