#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "scrapers/host/kernel_files.h"

namespace batchsight::cgroup {

struct JobCgroup {
  const Directory& directory;
  std::string path;  // Within its hierarchy.
  std::string id;    // In the form of `job_id`, or a SLUID.
};

// Visits each job cgroup of any scheduler in one hierarchy, looking only where they keep them.
// Fails if a scheduler's directory is closed to us, because jobs would go missing unnoticed.
absl::Status ForEachJob(const Directory& hierarchy,
                        const std::function<void(const JobCgroup&)>& visit);

// The name by which Slurm 26.05 calls a job's cgroup. It does not hold the job's id.
bool IsSluid(std::string_view id);

}  // namespace batchsight::cgroup
