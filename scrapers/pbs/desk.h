#pragma once

#include <memory>

#include "scrapers/pbs/dialect.h"
#include "scrapers/source/job_desk.h"

namespace batchsight::pbs {

std::unique_ptr<JobDesk> OpenDesk(const SchedulerIo& io, Dialect dialect);

}  // namespace batchsight::pbs
