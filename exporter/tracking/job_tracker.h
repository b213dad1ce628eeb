#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "exporter/tracking/job_history.h"
#include "exporter/tracking/job_usage.h"
#include "scrapers/model/node.h"

namespace batchsight {

struct TrackedJob {
  JobHistory history;
  UsageWatch usage;
};

// What has happened since it was last taken, for the ledger.
struct TrackerNews {
  // State, queue, reason class and reason.
  using Wait = std::tuple<JobState, std::string, ReasonClass, std::string>;

  struct WaitOrder {
    using is_transparent = void;
    using View = std::tuple<JobState, std::string_view, ReasonClass, std::string_view>;
    bool operator()(const View& one, const View& other) const { return one < other; }
  };

  std::map<Wait, double, WaitOrder> waited_seconds;  // Counting each array task.
  std::vector<JobHistory> gone;                      // No longer listed.
  Instant last_poll;
};

// Remembers each listed job from poll to poll. Give it only complete, successful polls; `now` is in
// Unix seconds. It reads no clock or file. Thread-safe.
class JobTracker {
 public:
  // See SchedulerKind for `cpu_lag`.
  explicit JobTracker(double cpu_lag = 0);
  ~JobTracker();

  void NoteNodes(const std::vector<Node>& nodes, double now);
  // Adds the verdicts that need memory to each job's `exceptions`, and a sample's memory to its
  // `usage`.
  void NoteJobs(std::vector<Job>& jobs, double now, const ExceptionRules& rules);

  // The raw ids of the largest jobs that are due to be measured. They are not due again for a
  // quarter of their idle window, whatever comes of it.
  std::vector<std::string> TakeJobsToMeasure(size_t most);
  // Those of the jobs last taken that could be measured.
  void NoteSamples(const std::vector<UsageSample>& samples, double now);

  // Calls `visit` if the job was in the last poll. It must not call the tracker.
  void Visit(const std::string& id, const std::function<void(const TrackedJob&)>& visit) const;

  // Replaces what is known of the job. It was still listed, and unchanged, at `last_poll`.
  void Restore(TrackedJob job, double last_poll);

  enum class Stored { kNothing, kChanged, kAll };
  // Also hands jobs to `store`. The changed ones are those that Restore could not now rebuild from
  // their last stored copy.
  TrackerNews TakeNews(Stored which, const std::function<void(const TrackedJob&)>& store);

 private:
  struct State;

  mutable std::mutex mutex_;
  const std::unique_ptr<State> state_;  // Guarded by `mutex_`.
};

// The snapshot's way to the tracker, which may be a poll ahead of the snapshot's jobs.
struct TrackerHandle {
  const JobTracker* tracker;
};

// Values of CounterKey::kind.
inline constexpr std::string_view kPendingCounter = "pending_time";
inline constexpr std::string_view kSuspendedCounter = "suspended_time";
inline constexpr std::string_view kWasteCounters = "waste";
inline constexpr std::string_view kUnderrunCounter = "underruns";

}  // namespace batchsight
