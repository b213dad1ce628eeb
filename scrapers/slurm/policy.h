#pragma once

#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "scrapers/source/scheduler.h"

namespace batchsight::slurm {

// Settings under which a reply looks complete, but is not the truth.
struct Policy {
  std::vector<std::string> hidden;  // The values of PrivateData that apply to this user.
  bool allocates_memory = true;     // If not, every node reports AllocMem=0.
  std::string_view bars_sstat;      // Why sstat cannot measure jobs, if it cannot.

  // PermissionDenied if `what`, a value of PrivateData, is hidden.
  absl::Status RequireVisible(std::string_view what) const;
};

// `config` is the reply of `scontrol show config`. Asks Slurm about this user only if that matters.
absl::StatusOr<Policy> ReadPolicy(std::string_view config, const SchedulerIo& io);

// Asks once in ten minutes. While Slurm will not tell, the last policy stands. Thread-safe.
class PolicyCache {
 public:
  explicit PolicyCache(const SchedulerIo& io) : io_(io) {}

  Policy Get();

 private:
  const SchedulerIo& io_;
  std::mutex mutex_;
  Policy policy_;                             // Guarded by `mutex_`.
  absl::Time expiry_ = absl::InfinitePast();  // Guarded by `mutex_`.
};

inline constexpr std::string_view kBecomeOperator =
    "Run batchsight as SlurmUser, or as a Slurm operator: sacctmgr modify user NAME set "
    "AdminLevel=Operator";

}  // namespace batchsight::slurm
