#pragma once

#include "scrapers/model/finished_job.h"
#include "scrapers/pbs/dialect.h"

namespace batchsight::pbs {

// Sets the outcome, exit code and signal of `job`, whose times are already filled in.
// `will_rerun` is true of an R record.
void ApplyExitStatus(int status, bool will_rerun, Dialect dialect, FinishedJob& job);

}  // namespace batchsight::pbs
