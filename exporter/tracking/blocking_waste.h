#pragma once

#include <span>
#include <vector>

#include "exporter/tracking/node_reports.h"
#include "scrapers/model/job.h"

namespace batchsight {

// A running job's unused CPUs and GPUs, which are taken to be spread evenly over its nodes.
struct UnusedResources {
  std::span<const std::string> nodes;
  double cpus = 0;
  double gpus = 0;
};

struct BlockingWaste {
  double cpus = 0;
  double gpus = 0;
  double waiting_jobs = 0;  // Those that need some of it. They may not all fit at once.
};

// What waiting jobs could have used of each of `unused`. It places the eligible ones among `jobs`
// that wait for resources or priority, oldest first, on the open nodes of their queue: on what is
// free, and then on what is unused. Only a job that fits whole counts.
std::vector<BlockingWaste> FindBlockingWaste(std::span<const UnusedResources> unused,
                                             std::span<const Job> jobs, const NodeReports& nodes,
                                             double now);

}  // namespace batchsight
