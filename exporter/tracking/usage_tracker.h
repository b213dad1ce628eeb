#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "exporter/tracking/energy_tracker.h"
#include "exporter/tracking/job_listing.h"
#include "exporter/tracking/node_reports.h"
#include "exporter/tracking/started_job.h"

namespace batchsight {

// Follows what each started job uses, judges it, and sums it up. JobTracker calls it, under its own
// mutex; see there for the functions of the same names.
class UsageTracker {
 public:
  // What a poll has shown of a job, beside its row.
  struct Sight {
    double state_since = 0;
    bool is_first = false;  // See UsageEvidence.
    bool has_changed_state = false;
  };

  explicit UsageTracker(double cpu_lag) : cpu_lag_(cpu_lag) {}

  void NoteNodes(const std::vector<Node>& nodes, double now) { nodes_.Note(nodes, now); }
  size_t waiting_periods() const { return periods_.size(); }
  void NotePeriod(SharedPeriod period) { periods_.push_back(std::move(period)); }
  std::vector<std::string> TakeJobsToMeasure(size_t most);
  void NoteSamples(const std::vector<UsageSample>& samples, double now);

  void BeginPoll(const std::vector<Job>& jobs, double now);
  // For each job that has started and not ended. Returns whether WindowsOf has changed.
  bool Note(Job& job, const Sight& sight, const ExceptionRules& rules);
  void EndPoll(JobListing& listing, const EnergyOptions& energy, Charges& charges);
  // After a step of the clock, no time that it holds means anything.
  void Clear();

  CpuUsageWindow WindowsOf(const ShortText& id) const;
  std::optional<JobSummary> SummaryOf(const ShortText& id) const;
  void Restore(StoredSummary stored);
  void Restore(const ShortText& id, CpuUsageWindow windows);
  EnergyTracker& energy() { return energy_; }
  // Those of the jobs that have ended, and of these running ones.
  enum class Running : uint8_t { kOmitted, kDue, kAll };
  std::vector<StoredSummary> TakeSummaries(Running running);

 private:
  struct Entry {
    StartedJob job;
    std::unique_ptr<StartedJob::Measurement> sample;  // Not yet taken in.
    double asked_at = 0;                              // When it was last taken to be measured.
    double store_at = 0;
    uint32_t poll = 0;   // The last one that listed it.
    bool is_new = true;  // It has no start yet.
    bool was_idle = false;
  };
  struct DueJob {
    double cpus = 0;
    ShortText id;
    ShortText raw_id;
  };

  // A row of the present poll.
  struct Listed {
    Job* job = nullptr;
    StartedJob* started = nullptr;
    double since = 0;
  };

  Entry& EntryOf(const Job& job, const Sight& sight);
  void AddPeriods(const Job& job, double since, const Thresholds& thresholds, StartedJob& started);
  bool Judge(Job& job, const Sight& sight, const Thresholds& thresholds, Entry& entry,
             Findings& findings);
  void SplitEnergy(const EnergyOptions& options, Charges& charges);
  void CountBlockingWaste(const std::vector<Job>& jobs, Charges& charges);
  void End(std::unique_ptr<Entry> entry);

  const double cpu_lag_;
  uint32_t poll_ = 0;
  double now_ = 0;
  double last_poll_at_ = 0;
  NodeReports nodes_;
  EnergyTracker energy_;
  std::vector<Listed> listed_;
  absl::flat_hash_map<ShortText, std::unique_ptr<Entry>> jobs_;
  std::vector<SharedPeriod> periods_;       // Since the last poll, oldest first.
  SharedPeriod last_period_;                // Before those.
  absl::flat_hash_set<ShortText> raw_ids_;  // Of the jobs that have started or just ended.
  std::deque<StartedJob> ended_;            // Until the period in which each ended has been read.
  std::vector<StoredSummary> unstored_;
  std::vector<DueJob> due_;                          // As of the last poll.
  absl::flat_hash_map<ShortText, ShortText> asked_;  // Ids by raw id.
  absl::flat_hash_map<ShortText, JobGpus> gpus_;     // For the listing.
  absl::flat_hash_map<ShortText, Idleness> idle_;
};

}  // namespace batchsight
