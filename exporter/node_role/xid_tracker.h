#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "exporter/snapshot/snapshot.h"
#include "scrapers/gpu/xid_log.h"

namespace batchsight {

// Counts XID errors by card and code, and remembers which jobs had them. Times are Unix seconds.
class XidTracker {
 public:
  // An error is shown with its job for this long, and at most so many are.
  static constexpr double kRecentSeconds = 3600;
  static constexpr size_t kMostRecent = 64;

  // `on_bus` has the addresses of NVIDIA's cards, in order.
  explicit XidTracker(const std::vector<std::string>& on_bus);

  // Call it at each poll, before the errors that the poll has found.
  void NoteNode(const Snapshot& snapshot);
  bool HasCards() const { return !indexes_.empty(); }

  // An error since the previous poll.
  void Count(const gpu::XidMessage& message, double time);
  // An error from before the first poll. It is shown, but it is not counted and has no job.
  void Recall(const gpu::XidMessage& message, double time);

  std::vector<XidErrors> Report(double now);

 private:
  struct Holdings {
    SharedList<Gpu> gpus;
    SharedList<JobOnNode> jobs;
  };
  struct Recent {
    std::string address;
    int code;
    std::string job_id;
    double time;
  };

  std::string IndexOf(const std::string& address) const;
  std::set<std::string> JobsOf(const gpu::XidMessage& message) const;
  void Remember(Recent error);

  // By PCI address. A card that has left the bus is kept.
  std::map<std::string, std::string> indexes_;
  std::map<std::string, std::map<int, double>> counts_;
  // An error often ends its job, so that only the poll before it has seen the job.
  Holdings before_;
  Holdings now_;
  std::vector<Recent> recent_;  // The oldest first.
};

}  // namespace batchsight
