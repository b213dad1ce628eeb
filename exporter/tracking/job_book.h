#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "exporter/ledger/ledger.h"
#include "exporter/tracking/job_tracker.h"

namespace batchsight {

// The tracker's part of the ledger. Its state is touched only within transactions.
class JobBook {
 public:
  static constexpr size_t kMostCountedReasons = 200;  // Later ones share "(other)".

  // A ledger that ends with the process needs no copy of the listed jobs. `tracker` outlives this.
  JobBook(JobTracker& tracker, bool outlives_process)
      : tracker_(tracker), outlives_process_(outlives_process) {}

  // Gives the tracker the jobs that were listed at the last poll before a restart.
  void Restore(Transaction& transaction);
  // Stores what is new, and deletes the histories that `rules` no longer keep.
  void Store(Transaction& transaction, const HistoryRules& rules);

 private:
  void LoadReasons(Transaction& transaction);
  void CountWaits(Transaction& transaction, const TrackerNews& news);

  JobTracker& tracker_;
  const bool outlives_process_;
  int64_t epoch_ = -1;  // Of the ledger that holds all that was stored.
  std::set<std::string, std::less<>> counted_reasons_;
};

// The latest job with this id to have left the listing.
std::optional<JobHistory> FindPastJob(Transaction& transaction, std::string_view id);

// Visits the jobs that have left the listing and whose owner is `wanted`, latest first, until
// `visit` returns false. Each has a place in that order; these are the ones after `place`.
void ForEachPastJob(Transaction& transaction, Amount place,
                    const std::function<bool(const Owner&)>& wanted,
                    const std::function<bool(const JobHistory&, int64_t place)>& visit);

// Adds an attempt to the counters of waste and underruns.
void CountExceptions(Transaction& transaction, const FinishedJob& job, Arrival arrival,
                     const ExceptionRules& rules);

}  // namespace batchsight
