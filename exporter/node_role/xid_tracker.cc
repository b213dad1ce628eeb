#include "exporter/node_role/xid_tracker.h"

#include <algorithm>
#include <array>
#include <utility>

#include "exporter/metrics/gpu_owners.h"

namespace batchsight {
namespace {

// These point at the card or its driver: memory errors, NVLink, a lost card, and stuck firmware.
constexpr std::array kHardwareXids = {48, 63, 64, 74, 79, 94, 95, 119, 120};
// These are usually a program's own mistakes.
constexpr std::array kProgramXids = {13, 31, 43};

bool IsHardwareXid(int code) { return std::ranges::count(kHardwareXids, code) > 0; }

}  // namespace

XidTracker::XidTracker(const std::vector<std::string>& on_bus) {
  // nvidia-smi counts along the bus too, and it may never answer.
  for (size_t i = 0; i < on_bus.size(); ++i) indexes_[on_bus[i]] = std::to_string(i);
}

void XidTracker::NoteNode(const Snapshot& snapshot) {
  // While the driver hangs, the cards are as they were last seen.
  before_ = std::exchange(now_, {snapshot.gpus ? snapshot.gpus : now_.gpus, snapshot.jobs_on_node});
  if (!now_.gpus || now_.gpus == before_.gpus) return;
  for (const Gpu& gpu : *now_.gpus) {
    if (gpu.pci_address.empty() || !gpu.uuid.starts_with("GPU-")) continue;
    std::erase_if(indexes_, [&](const auto& entry) { return entry.second == gpu.index; });
    indexes_[gpu.pci_address] = gpu.index;
  }
}

// A card whose number is unknown goes by its address, so that its errors are not lost.
std::string XidTracker::IndexOf(const std::string& address) const {
  const auto found = indexes_.find(address);
  return found == indexes_.end() ? address : found->second;
}

std::set<std::string> XidTracker::JobsOf(const gpu::XidMessage& message) const {
  const std::string index = IndexOf(message.pci_address);
  std::set<std::string> holders;
  std::set<std::string> with_process;
  for (const Holdings* each : {&before_, &now_}) {
    if (!each->jobs) continue;
    for (const JobOnNode& job : *each->jobs) {
      if (message.pid && std::ranges::count(job.pids, *message.pid) > 0)
        with_process.insert(job.id);
    }
    if (!each->gpus) continue;
    const GpuOwners found = FindGpuOwners(*each->gpus, *each->jobs);
    for (const auto& [gpu, job] : found.owners) {
      if (gpu->index == index) holders.insert(job->id);
    }
  }
  // A fault of the card concerns every job on it, whichever process met it first.
  if (!IsHardwareXid(message.code) && !with_process.empty()) return with_process;
  holders.merge(with_process);
  return holders;
}

void XidTracker::Remember(Recent error) {
  std::erase_if(recent_, [&](const Recent& each) {
    return each.address == error.address && each.code == error.code && each.job_id == error.job_id;
  });
  recent_.push_back(std::move(error));
  if (recent_.size() <= kMostRecent) return;
  // An array of faulty jobs must not push out a fault of the card.
  const auto harmless =
      std::ranges::find_if(recent_, [](const Recent& each) { return !IsHardwareXid(each.code); });
  recent_.erase(harmless == recent_.end() ? recent_.begin() : harmless);
}

void XidTracker::Count(const gpu::XidMessage& message, double time) {
  ++counts_[message.pci_address][message.code];
  const std::set<std::string> jobs = JobsOf(message);
  if (jobs.empty()) Recall(message, time);
  for (const std::string& job : jobs) Remember({message.pci_address, message.code, job, time});
}

void XidTracker::Recall(const gpu::XidMessage& message, double time) {
  Remember({message.pci_address, message.code, "", time});
}

std::vector<XidErrors> XidTracker::Report(double now) {
  std::erase_if(recent_, [&](const Recent& each) { return now - each.time > kRecentSeconds; });
  std::map<std::pair<std::string, int>, XidErrors> rows;
  // increase() misses the first error of a series that does not start at 0.
  for (const auto& [address, index] : indexes_) {
    for (const int code : kHardwareXids) rows[{index, code}];
    for (const int code : kProgramXids) rows[{index, code}];
  }
  for (const auto& [address, counts] : counts_) {
    for (const auto& [code, count] : counts) rows[{IndexOf(address), code}].count += count;
  }
  for (const Recent& each : recent_)
    rows[{IndexOf(each.address), each.code}].recent.push_back({each.job_id, each.time});

  std::vector<XidErrors> errors;
  errors.reserve(rows.size());
  for (auto& [key, row] : rows) {
    row.gpu = key.first;
    row.xid = std::to_string(key.second);
    errors.push_back(std::move(row));
  }
  return errors;
}

}  // namespace batchsight
