#pragma once

#include <mutex>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "exporter/tracking/job_history.h"
#include "exporter/tracking/job_summary.h"

namespace batchsight {

// Since when a job is known to have had the exceptions `idle` and `idle_gpu`, their windows
// included.
struct Idleness {
  Instant cpus_since;
  Instant gpus_since;
  Amount waiting_jobs;  // Those that need what it does not use.
};

struct JobGpus {
  double idle = 0;
  std::vector<std::pair<GpuId, double>> unused_seconds;  // Of the cards known to be the job's.
};

// One poll's jobs, with their verdicts and histories.
struct JobListing {
  // `job` is one of `jobs`. Null for one that had finished before it was first seen.
  const JobHistory* HistoryOf(const Job& job) const {
    const auto place = static_cast<size_t>(&job - jobs.data());
    return place < histories.size() ? histories[place].get() : nullptr;
  }

  // The jobs in order of id, numbers by their value, and then of state: all whose id comes after
  // `id`, or those that have it. The first call sorts them. Thread-safe.
  std::span<const Job* const> After(std::string_view id) const;
  std::span<const Job* const> WithId(std::string_view id) const;

  double time = 0;  // In whole Unix seconds, like the times that schedulers give.
  std::vector<Job> jobs;
  std::vector<SharedHistory> histories;  // By place in `jobs`.
  // Of jobs that have left the listing, and may not be in the ledger yet. These are complete.
  std::vector<SharedHistory> departed;
  absl::flat_hash_map<ShortText, JobGpus> gpus;   // By id, of running jobs whose GPUs are measured.
  absl::flat_hash_map<ShortText, Idleness> idle;  // By id, of the jobs that are so.
  bool has_node_evidence = false;                 // Prometheus has been read since the start.

  struct Order {
    Order() = default;
    // A copy of the listing has other jobs to point to.
    Order(const Order& /*other*/) {}
    Order& operator=(const Order& /*other*/) {  // NOLINT(bugprone-unhandled-self-assignment)
      jobs.clear();
      return *this;
    }
    ~Order() = default;

    std::mutex mutex;
    std::vector<const Job*> jobs;
  };
  mutable Order order;
};

}  // namespace batchsight
