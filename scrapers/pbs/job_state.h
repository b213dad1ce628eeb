#pragma once

#include "scrapers/model/job.h"
#include "scrapers/pbs/records.h"

namespace batchsight::pbs {

// Sets the state of `job` and, if it waits, the reason.
void ApplyJobState(const Record& record, Job& job);

}  // namespace batchsight::pbs
