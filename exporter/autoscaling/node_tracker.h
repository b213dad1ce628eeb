#pragma once

#include <cstdint>
#include <vector>

#include "exporter/autoscaling/held_jobs.h"
#include "exporter/autoscaling/node_store.h"
#include "exporter/ledger/ledger.h"

namespace batchsight {

// Turns listings of nodes, and what autoscalers report, into the ledger's events and counters.
class NodeTracker {
 public:
  // `interval` is the time between polls of nodes. Reports from before `now` count only if the
  // ledger was already being kept then.
  NodeTracker(bool scheduler_switches_nodes, double interval, double now);

  // From any thread.
  void NoteJobs(const std::vector<Job>& jobs, double now) { held_jobs_.NoteJobs(jobs, now); }

  // These two from one thread. Reports are taken first: they are older than the listing.
  void NoteFailedPoll() { is_interrupted_ = true; }
  AutoscalerReport NoteNodes(Transaction& transaction, const std::vector<Node>& nodes,
                             std::vector<ReportedEvent> reports, const AutoscalerOptions& options);

 private:
  class Pass;

  const bool scheduler_switches_nodes_;
  const double longest_prompt_gap_;
  const double started_;
  HeldJobs held_jobs_;
  NodeRecords records_;
  int64_t epoch_ = -1;
  bool is_interrupted_ = true;
  double resumed_ = 0;  // The first listing after the last interruption.
};

}  // namespace batchsight
