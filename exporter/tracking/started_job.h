#pragma once

#include <memory>
#include <string>

#include "exporter/tracking/cpu_usage_window.h"
#include "exporter/tracking/gpu_usage.h"
#include "exporter/tracking/job_listing.h"
#include "exporter/tracking/node_usage.h"

namespace batchsight {

// A summary as the ledger keeps it.
struct StoredSummary {
  JobSummary summary;
  std::string running_state;  // What else a restart must not lose. Empty once the job has ended.
};

// All that is measured of one attempt, from its start until it has ended.
struct StartedJob {
  struct Measurement {
    UsageSample sample;
    double time = 0;
  };

  // The summary's CPU time when `ratio` was last worked out.
  struct RecentUse {
    double held_seconds = 0;
    double used_seconds = 0;
    Amount ratio;
  };

  StoredSummary ToStore() const;
  static StartedJob From(StoredSummary stored);

  // These two take in the scheduler's figures, where the nodes have none.
  void AddListed(const Job& job, double now);
  void AddSample(const Job& job, const Thresholds& thresholds, Measurement next,
                 bool believes_gpus);
  // Adds what has been measured to the job's usage.
  void FillUsage(Job& job, double now);
  Findings Find(const Job& job, const UsageEvidence& evidence, const Thresholds& thresholds);
  // Takes in the job's exceptions of this poll. Returns whether it or one of its GPUs is idle.
  bool NoteExceptions(const Job& job, const ExceptionRules& rules, double state_since, double now);
  // Sets `busy_ratio` and `unused_gpus` of a running job. Call it after FillUsage.
  void NoteRecentUse(const Job& job, const Findings& findings, const Thresholds& thresholds,
                     double now);
  // After a suspension.
  void ForgetWindows();
  // After a step of the clock. Its peaks stay.
  void ForgetTimes();

  JobSummary summary;
  CpuUsageWindow scheduler;
  NodeUsage nodes;
  GpuUsage gpus;
  Idleness idle;
  // Over the last few minutes, where the verdicts look at a whole window.
  Amount busy_ratio;
  Amount unused_gpus;
  RecentUse recent;
  std::unique_ptr<Measurement> measurement;  // The scheduler's latest.
  double listed_at = 0;                      // When AddListed last took in its memory.
  double held_until = -1;                    // The `cpu_until` for which `cpu_held_seconds` holds.
};

}  // namespace batchsight
