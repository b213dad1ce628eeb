#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "scrapers/model/job.h"
#include "scrapers/model/node_evidence.h"

namespace batchsight {

// For how long a finding stands after the last evidence for it, in seconds.
inline constexpr double kEvidenceLasts = 900;

// One reading of the nodes' evidence, to look nodes up in.
class EvidencePeriod {
 public:
  explicit EvidencePeriod(EvidenceReading reading);
  EvidencePeriod(const EvidencePeriod&) = delete;
  EvidencePeriod& operator=(const EvidencePeriod&) = delete;

  double from() const { return reading_.from; }
  double time() const { return reading_.time; }
  // Those that reported on jobs or on GPUs.
  size_t reporting_nodes() const { return reporting_nodes_; }
  bool has_energy() const { return has_energy_; }
  const std::vector<NodeEvidence>& nodes() const { return reading_.nodes; }
  // Null if there is no such node.
  const NodeEvidence* Find(const ShortText& node) const;

 private:
  EvidenceReading reading_;
  absl::flat_hash_map<ShortText, const NodeEvidence*> nodes_;
  size_t reporting_nodes_ = 0;
  bool has_energy_ = false;
};

using SharedPeriod = std::shared_ptr<const EvidencePeriod>;

// What the nodes call it.
inline const ShortText& RawIdOf(const Job& job) { return job.raw_id.empty() ? job.id : job.raw_id; }

// Null if there is no such job.
const JobEvidence* FindJob(const NodeEvidence& node, const ShortText& id);

// The CPU time that a node used outside all jobs' cgroups between two readings.
struct OutsideUse {
  enum class Kind : uint8_t {
    kUnknown,   // The node's own counter is not read, or a job has ended there.
    kNothing,   // No more than its own services explain.
    kDoubtful,  // It may be only that its counter was a scrape newer than the jobs'.
    kSome,
  };
  Kind kind = Kind::kUnknown;
  double cpu_seconds = 0;
};

OutsideUse OutsideUseOf(const NodeEvidence& before, const NodeEvidence& after);

}  // namespace batchsight
