#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "exporter/config/live_options.h"
#include "exporter/ledger/ledger_reader.h"
#include "exporter/pipeline/accounting_stage.h"
#include "exporter/pipeline/cluster_name.h"
#include "exporter/pipeline/evidence_stage.h"
#include "exporter/pipeline/job_stage.h"
#include "exporter/pipeline/listed_nodes.h"
#include "exporter/pipeline/node_stage.h"
#include "exporter/pipeline/privacy.h"
#include "exporter/snapshot/job_gaps.h"

namespace batchsight {

// What happens to each reading of the scheduler, on its way to the snapshot and the ledger.
// Thread-safe, with one poll of a source at a time.
class Pipeline {
 public:
  // The referents outlive the pipeline.
  struct Setup {
    const Config& config;
    const LiveOptions& options;
    Purpose purpose;
    const SchedulerKind& kind;
    Scheduler& scheduler;
    const Clock& clock;
    std::string cluster;  // Empty to ask the scheduler.
    // How long, from the start, other sources may wait for the first listing of nodes.
    double seconds_to_await_nodes = 0;
    HttpClient* prometheus = nullptr;      // Null if the nodes' evidence is not to be read.
    double seconds_to_await_evidence = 0;  // Likewise, for the first listing of jobs.
  };

  // Runs no command, opens nothing and starts no thread.
  explicit Pipeline(const Setup& setup);
  // Writes what is queued. No poll may be in progress.
  ~Pipeline();

  // The scheduler's sources, those of the stages, and `others`, such as file systems. They must not
  // outlive the pipeline.
  std::vector<PolledSource> Sources(std::vector<Source> others = {});

  // Adds what the ledger has committed to what the polls have given.
  void AddCommitted(Snapshot& snapshot) const;
  // See LedgerWriter::WaitForSubmitted.
  bool WaitForLedger(Amount seconds = {}) { return writer_.WaitForSubmitted(seconds); }
  // See ReadLedger.
  absl::Status Read(const ReadWork& work);

  // See JobTracker.
  std::optional<JobSummary> SummaryOf(std::string_view id) { return jobs_.tracker().SummaryOf(id); }

  // Commits them together.
  absl::Status Repair(std::span<const Correction> corrections, Medium medium);

  ClusterName& name() { return name_; }
  const ClusterName& name() const { return name_; }
  const Privacy& privacy() const { return privacy_; }
  AccountingStage& accounting() { return accounting_; }

 private:
  absl::StatusOr<PollResult> PollScheduler(const Source& source);
  absl::StatusOr<PollResult> PollUsage(const UsageMeter& meter);
  absl::StatusOr<PollResult> PollEvidence();
  absl::StatusOr<PollResult> PollAccounting();

  Snapshot OnJobs(std::vector<Job> jobs);
  Snapshot OnNodes(std::vector<Node> nodes, bool is_whole);
  Snapshot OnEvidence(const std::vector<SharedPeriod>& periods);
  void OnFinished(Transaction& transaction, FinishedJob& job, const Origin& origin);
  void OnSummary(Transaction& transaction, const StoredSummary& stored);
  void ApplySummaries(Transaction& transaction, std::string_view id);
  bool HeldWholeNodes(const FinishedJob& job);
  void Count(Transaction& transaction, const FinishedJob& job, OwnerId owner);
  void TakeBack(Transaction& transaction, const FinishedJob& job, OwnerId owner);

  const Setup setup_;
  ClusterName name_;
  Privacy privacy_;
  Ledger ledger_;
  LedgerWriter writer_{ledger_};
  LedgerReader reader_;
  ListedNodes listed_nodes_;
  std::mutex unreadable_mutex_;
  UnreadableRequests unreadable_records_;  // Guarded by `unreadable_mutex_`.
  JobStage jobs_;
  std::optional<EvidenceStage> evidence_;
  FirstPoll first_evidence_;
  Loaded<bool> has_summaries_;        // It belongs to the thread that writes the ledger.
  bool has_asked_for_nodes_ = false;  // On the thread that writes the ledger.
  NodeStage nodes_;
  AccountingStage accounting_;
};

}  // namespace batchsight
