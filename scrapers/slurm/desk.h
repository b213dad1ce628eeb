#pragma once

#include <memory>

#include "scrapers/source/job_desk.h"

namespace batchsight::slurm {

std::unique_ptr<JobDesk> OpenDesk(const SchedulerIo& io);

}  // namespace batchsight::slurm
