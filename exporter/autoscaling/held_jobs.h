#pragma once

#include <map>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "scrapers/model/job.h"

namespace batchsight {

// The jobs lately seen on each cloud node. By the time a node shows as lost, its jobs have often
// left the scheduler's listing. Thread-safe.
class HeldJobs {
 public:
  struct Attempt {
    std::string id;
    double start_time = 0;
    Amount cpus;
    Amount run_seconds;
    Instant missed_at;  // The first listing that lacked it.
  };

  void NoteJobs(const std::vector<Job>& jobs, double now);

  // Only nodes that are watched have jobs.
  void Watch(const std::string& node);
  void Release(const std::string& node);
  // Forgets the jobs that left the listing before `time`.
  void ForgetMissedBefore(const std::string& node, double time);

  std::vector<Attempt> On(const std::string& node) const;

 private:
  using Attempts = std::map<std::pair<std::string, double>, Attempt>;

  mutable std::mutex mutex_;
  std::unordered_map<std::string, Attempts> nodes_;  // Guarded by `mutex_`.
};

}  // namespace batchsight
