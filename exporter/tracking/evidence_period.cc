#include "exporter/tracking/evidence_period.h"

#include <algorithm>
#include <utility>

namespace batchsight {

EvidencePeriod::EvidencePeriod(EvidenceReading reading) : reading_(std::move(reading)) {
  nodes_.reserve(reading_.nodes.size());
  for (const NodeEvidence& node : reading_.nodes) {
    const bool reports = node.jobs_read_at || node.gpus_read_at;
    reporting_nodes_ += reports ? 1 : 0;
    has_energy_ |= node.energy.has_value();
    // Two spellings of one name may have become the same.
    const NodeEvidence*& known = nodes_[node.name];
    if (known == nullptr || node.jobs_read_at > known->jobs_read_at) known = &node;
  }
}

const NodeEvidence* EvidencePeriod::Find(const ShortText& node) const {
  const auto found = nodes_.find(node);
  return found == nodes_.end() ? nullptr : found->second;
}

const JobEvidence* FindJob(const NodeEvidence& node, const ShortText& id) {
  const auto found = std::ranges::lower_bound(node.jobs, id, {}, &JobEvidence::id);
  return found != node.jobs.end() && found->id == id ? &*found : nullptr;
}

OutsideUse OutsideUseOf(const NodeEvidence& before, const NodeEvidence& after) {
  using enum OutsideUse::Kind;
  constexpr double kLeastCpus = 0.5;
  constexpr double kLeastShare = 0.3;
  if (!before.user_cpu_seconds || !after.user_cpu_seconds || !before.jobs_read_at ||
      !(after.jobs_read_at > before.jobs_read_at)) {
    return {};
  }
  const double all = *after.user_cpu_seconds - *before.user_cpu_seconds;
  double outside = all;
  for (const JobEvidence& job : after.jobs) {
    const JobEvidence* earlier = FindJob(before, job.id);
    const Amount used_before = earlier == nullptr ? Amount() : earlier->cpu_seconds;
    if (!job.cpu_seconds && (used_before || earlier == nullptr)) return {};
    outside -= job.cpu_seconds.value_or(0) - used_before.value_or(0);
  }
  const double seconds = *after.jobs_read_at - *before.jobs_read_at;
  if (outside < kLeastCpus * seconds) return {kNothing};
  return outside >= kLeastShare * all ? OutsideUse{kSome, outside} : OutsideUse{kDoubtful};
}

}  // namespace batchsight
