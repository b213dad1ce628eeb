#pragma once

#include <array>
#include <cstdint>

#include "tests/sim/cluster.h"

namespace batchsight::sim {

struct JobCounts {
  int64_t submitted = 0;
  int64_t started = 0;
  int64_t completed = 0;  // Ended by itself, well or badly.
  int64_t cancelled = 0;
  int64_t lost = 0;
};

// What happened from `since` until now, the backlog aside.
JobCounts CountJobs(const Cluster& cluster, Seconds since);

// Each user's allocated CPU seconds from `since` until now.
std::array<int64_t, kUsers> CpuSecondsByUser(const Cluster& cluster, Seconds since);

}  // namespace batchsight::sim
