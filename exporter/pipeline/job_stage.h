#pragma once

#include <atomic>
#include <future>
#include <memory>
#include <optional>
#include <vector>

#include "exporter/ledger/ledger_writer.h"
#include "exporter/tracking/job_history_store.h"
#include "scrapers/source/scheduler.h"

namespace batchsight {

// Follows jobs from poll to poll, and keeps their histories in the ledger. Jobs are judged whether
// or not the ledger works.
class JobStage {
 public:
  struct Options {
    double cpu_lag = 0;         // See SchedulerKind.
    bool is_kept = false;       // A ledger that ends with the process needs no copy of listed jobs.
    Amount seconds_to_restore;  // How long the first listing waits for the ledger, if not for good.
  };

  // `writer` outlives this.
  JobStage(Options options, LedgerWriter& writer)
      : options_(options), writer_(writer), tracker_(options.cpu_lag) {}

  // On the thread that polls jobs.
  JobListing Track(std::vector<Job> jobs, double now, double steady, const ExceptionRules& rules,
                   const EnergyOptions& energy);
  // All since the last call. Null until what the ledger held at the start has been read.
  std::shared_ptr<const TrackerChanges> TakeChanges();

  // Once no more polls will come.
  std::vector<StoredSummary> TakeLastSummaries() {
    return is_restored_ && options_.is_kept ? tracker_.TakeAllSummaries()
                                            : std::vector<StoredSummary>();
  }

  // On the thread that writes the ledger, for each result of TakeChanges in turn.
  void Store(Transaction& transaction, const TrackerChanges& changes, const HistoryRules& rules);
  void NoteStored(const TrackerChanges& changes);

  // On the threads of their sources.
  JobTracker& tracker() { return tracker_; }
  absl::StatusOr<Parsed<UsageSample>> Measure(const UsageMeter& meter, const Clock& clock);

 private:
  void Restore();

  const Options options_;
  LedgerWriter& writer_;
  JobTracker tracker_;

  // These belong to the thread that polls jobs,
  bool is_restored_ = false;
  std::future<std::optional<StoredJobs>> stored_;

  // and these to the one that writes the ledger.
  JobHistoryStore store_;
  bool has_stored_ = false;
  bool finds_new_ledger_ = false;  // In the present transaction: a damaged one was set aside.

  std::atomic<bool> needs_all_jobs_ = false;
};

}  // namespace batchsight
