#pragma once

#include "scrapers/source/scheduler.h"

namespace batchsight::slurm {

// Slurm, read through its client commands.
SchedulerKind Kind();

}  // namespace batchsight::slurm
