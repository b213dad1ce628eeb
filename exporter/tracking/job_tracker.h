#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "exporter/energy/options.h"
#include "exporter/tracking/charges.h"
#include "exporter/tracking/job_listing.h"
#include "exporter/tracking/started_job.h"
#include "scrapers/model/node.h"

namespace batchsight {

struct TrackedJob {
  SharedHistory history;
  CpuUsageWindow usage;
};

// The jobs that were listed at the last poll before a restart.
struct StoredJobs {
  std::vector<TrackedJob> jobs;
  std::vector<StoredSummary> summaries;
  Instant last_poll;
  std::string meters;  // See Charges.
};

// What has happened since it was last taken, for the ledger.
struct TrackerChanges {
  // State, queue, reason class and reason.
  using Wait = std::tuple<JobState, std::string, ReasonClass, std::string>;

  struct WaitOrder {
    using is_transparent = void;
    using View = std::tuple<JobState, std::string_view, ReasonClass, std::string_view>;
    bool operator()(const View& one, const View& other) const { return one < other; }
  };

  std::map<Wait, double, WaitOrder> waited_seconds;  // Counting each array task.
  std::vector<TrackedJob> changed;  // Those that Restore could not rebuild from their stored copy.
  std::vector<SharedHistory> departed;
  std::vector<StoredSummary> summaries;  // A later one of the same attempt replaces an earlier.
  Instant last_poll;
  Charges charges;
};

// Remembers each listed job from poll to poll. Give it only complete, successful polls; `now` is in
// Unix seconds. It reads no clock or file. Thread-safe.
class JobTracker {
 public:
  // See SchedulerKind for `cpu_lag`.
  explicit JobTracker(double cpu_lag = 0);
  ~JobTracker();

  void NoteNodes(const std::vector<Node>& nodes, double now);
  // The next listing takes them in. While the scheduler does not answer, they pile up.
  void NotePeriods(const std::vector<SharedPeriod>& periods);
  size_t waiting_periods() const;
  // Adds the verdicts that need memory to each job's `exceptions`, and what was measured to its
  // `usage`. `steady` is Clock::Steady, by which a step of the clock is told from the passing of
  // time.
  JobListing NoteJobs(std::vector<Job> jobs, double now, const ExceptionRules& rules,
                      Amount steady = {}, const EnergyOptions& energy = {});

  // The raw ids of the largest jobs that are due to be measured. They are not due again for a
  // quarter of their idle window, whatever comes of it.
  std::vector<std::string> TakeJobsToMeasure(size_t most);
  // Those of the jobs last taken that could be measured.
  void NoteSamples(const std::vector<UsageSample>& samples, double now);

  // Of a job that has started and not ended, if anything is known of it.
  std::optional<JobSummary> SummaryOf(std::string_view id) const;

  // Replaces what is known of those jobs. Call it before the first TakeChanges.
  void Restore(StoredJobs stored);

  // Which of the listed jobs go into `changed`.
  enum class Listed { kNoJobs, kChanged, kAll };
  TrackerChanges TakeChanges(Listed which);
  // For the end of the process: TakeChanges gives a running job's only every few minutes.
  std::vector<StoredSummary> TakeAllSummaries();
  // Call when the oldest changes that were taken are in the ledger.
  void NoteStored(const TrackerChanges& changes);

 private:
  struct State;

  mutable std::mutex mutex_;
  const std::unique_ptr<State> state_;  // Guarded by `mutex_`.
};

}  // namespace batchsight
