#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "exporter/tracking/cpu_usage_window.h"
#include "scrapers/model/node.h"

namespace batchsight {

// What the scheduler's listing of nodes tells of the jobs on them.
class NodeReports {
 public:
  struct Report {
    bool is_silent = false;
    bool has_mig = false;
    bool has_gpus = true;
    Amount load;
    Amount cpus_allocated;
    ShortText gpu_models;

    bool is_open = false;  // Waiting jobs may start on it.
    bool is_exclusive = false;
    uint32_t queues = 0;  // Its place in `queue_sets`.
    double cpus = 0;      // Those that jobs can have.
    double free_cpus = 0;
    double free_gpus = 0;
    Amount watts;
  };

  void Note(const std::vector<Node>& nodes, double now);

  const Report& Of(std::string_view node) const;
  const absl::flat_hash_map<std::string, Report>& all() const { return reports_; }
  const std::vector<std::vector<std::string>>& queue_sets() const { return queue_sets_; }
  bool has_watts() const { return has_watts_; }
  bool IsCurrent(double now) const;

  // Sets the fields that come from the job's nodes.
  void Fill(const Job& job, double window, UsageEvidence& evidence) const;
  bool LacksGpus(const std::string& node) const;

  // Slurm shows 0 for a card that it cannot measure. So a sample of GPU use is believed only on
  // models for which one has been above 0, and never with MIG.
  bool BelievesGpuSample(const Job& job, const UsageSample& sample);

 private:
  absl::flat_hash_map<std::string, Report> reports_;
  std::vector<std::vector<std::string>> queue_sets_;
  bool has_watts_ = false;
  double time_ = 0;
  absl::flat_hash_set<ShortText> measured_models_;
};

}  // namespace batchsight
