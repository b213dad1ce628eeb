#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "scrapers/host/kernel_files.h"

namespace batchsight::cgroup {

// Its files are read through the parent, because opening is most of what a poll costs.
struct JobCgroup {
  const Directory& parent;
  const std::string& name;
  std::string path;  // Within its hierarchy.
  std::string id;    // In the form of `job_id`, or a SLUID.

  Directory Open() const { return {parent, name}; }
  std::optional<std::string> Read(const char* file) const {
    return parent.Read(PathOf(file).c_str());
  }
  Amount Number(const char* file) const { return parent.Number(PathOf(file).c_str()); }
  std::string PathOf(const char* file) const { return name + '/' + file; }
};

// Visits each job cgroup of any scheduler in one hierarchy, looking only where they keep them.
// Fails if a scheduler's directory is closed to us, because jobs would go missing unnoticed.
absl::Status ForEachJob(const Directory& hierarchy,
                        const std::function<void(const JobCgroup&)>& visit);

// The name by which Slurm 26.05 calls a job's cgroup. It does not hold the job's id.
bool IsSluid(std::string_view id);

}  // namespace batchsight::cgroup
