#include "tests/sim/history.h"

#include <algorithm>

namespace batchsight::sim {

JobCounts CountJobs(const Cluster& cluster, Seconds since) {
  JobCounts counts;
  ForEachJob(cluster.layout, since, cluster.now, [&](const Job& job) {
    if (job.submit >= since) ++counts.submitted;
    if (job.start >= since && job.Started(cluster.now)) ++counts.started;
    if (job.end > cluster.now) return;
    ++(job.outcome == Outcome::kCancelled     ? counts.cancelled
       : job.outcome == Outcome::kNodeFailure ? counts.lost
                                              : counts.completed);
  });
  return counts;
}

std::array<int64_t, kUsers> CpuSecondsByUser(const Cluster& cluster, Seconds since) {
  std::array<int64_t, kUsers> used{};
  ForEachJob(cluster.layout, since, cluster.now, [&](const Job& job) {
    if (!job.Started(cluster.now)) return;
    used[job.user] += job.cpus() * (std::min(job.end, cluster.now) - std::max(job.start, since));
  });
  return used;
}

}  // namespace batchsight::sim
