#pragma once

#include <utility>
#include <vector>

#include "scrapers/model/gpu.h"
#include "scrapers/model/job_on_node.h"

namespace batchsight {

// Each GPU with the jobs that were given it or, if none was, with those that have a process on it.
std::vector<std::pair<const Gpu*, const JobOnNode*>> GpuOwners(const std::vector<Gpu>& gpus,
                                                               const std::vector<JobOnNode>& jobs);

}  // namespace batchsight
