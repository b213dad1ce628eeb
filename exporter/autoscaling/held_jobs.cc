#include "exporter/autoscaling/held_jobs.h"

namespace batchsight {

void HeldJobs::NoteJobs(const std::vector<Job>& jobs, double now) {
  const std::lock_guard lock(mutex_);
  if (nodes_.empty()) return;
  for (auto& [node, attempts] : nodes_) {
    for (auto& [key, attempt] : attempts) attempt.missed_at = attempt.missed_at.value_or(now);
  }
  for (const Job& job : jobs) {
    const bool is_under_way = job.state == JobState::kRunning ||
                              job.state == JobState::kSuspended || job.state == JobState::kUnknown;
    if (!is_under_way || !job.start_time) continue;
    for (const std::string& name : job.nodes) {
      const auto node = nodes_.find(name);
      if (node == nodes_.end()) continue;
      node->second[{job.id, *job.start_time}] = {job.id, *job.start_time, job.resources.cpus,
                                                 job.run_seconds};
    }
  }
}

void HeldJobs::Watch(const std::string& node) {
  const std::lock_guard lock(mutex_);
  nodes_.try_emplace(node);
}

void HeldJobs::Release(const std::string& node) {
  const std::lock_guard lock(mutex_);
  nodes_.erase(node);
}

void HeldJobs::ForgetMissedBefore(const std::string& node, double time) {
  const std::lock_guard lock(mutex_);
  const auto found = nodes_.find(node);
  if (found == nodes_.end()) return;
  std::erase_if(found->second, [&](const auto& entry) {
    return entry.second.missed_at && entry.second.missed_at < time;
  });
}

std::vector<HeldJobs::Attempt> HeldJobs::On(const std::string& node) const {
  const std::lock_guard lock(mutex_);
  std::vector<Attempt> attempts;
  if (const auto found = nodes_.find(node); found != nodes_.end()) {
    for (const auto& [key, attempt] : found->second) attempts.push_back(attempt);
  }
  return attempts;
}

}  // namespace batchsight
