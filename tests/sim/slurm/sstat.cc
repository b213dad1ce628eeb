#include <fmt/format.h>

#include <set>
#include <string>

#include "absl/strings/str_split.h"
#include "tests/sim/slurm/commands.h"
#include "tests/sim/slurm/notation.h"

namespace batchsight::sim::slurm {

void PrintSteps(const Cluster& cluster, std::string_view ids) {
  const std::set<std::string> wanted = absl::StrSplit(std::string(ids), ',');
  fmt::print("JobID|NTasks|TRESUsageInTot\n");
  for (const Job& job : cluster.jobs) {
    if (!job.Runs(cluster.now) || !wanted.contains(std::to_string(job.id))) continue;
    fmt::print("{}.batch|1|cpu={},mem={}\n", job.id,
               LongDuration(static_cast<Seconds>(job.CpuSeconds(cluster.now))),
               job.MemoryBytes(cluster.now));
  }
}

}  // namespace batchsight::sim::slurm
