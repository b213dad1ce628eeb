#pragma once

#include <map>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_set.h"
#include "exporter/tracking/evidence_period.h"
#include "exporter/tracking/findings.h"
#include "exporter/tracking/job_summary.h"
#include "exporter/tracking/node_reports.h"
#include "scrapers/model/usage_sample.h"

namespace batchsight {

// The use of one started job's GPUs. Without root, a node cannot tell whose an untouched card is.
// So the idle GPUs are those that the job holds, less the cards that may have worked for it.
class GpuUsage {
 public:
  // What the scheduler lists.
  struct Listed {
    const NodeReports& nodes;
    const absl::flat_hash_set<ShortText>& raw_ids;
  };

  // For a job that has run without a break `since` then.
  void Add(const Job& job, double since, const Thresholds& thresholds, const EvidencePeriod& period,
           const Listed& listed, JobSummary& summary);
  // A sample of the scheduler's, for a job whose nodes do not report.
  void Add(const Job& job, const Thresholds& thresholds, const UsageSample& sample, double time,
           JobSummary& summary);
  void ForgetWindows(JobSummary& summary);

  bool IsCovered(double now) const { return now - counted_until_ <= kEvidenceLasts; }
  GpuFinding Find(const Job& job, double now, const Thresholds& thresholds,
                  const JobSummary& summary) const;

  std::string Encode() const;
  void Decode(std::string_view text);

 private:
  struct Card;

  double SecondsToCount(double since, const Thresholds& thresholds, const EvidencePeriod& period,
                        double read_at) const;
  void Count(const Card& card, double from, double to, const Thresholds& thresholds,
             JobSummary& summary) const;
  double Idle(double held, double window, const JobSummary& summary) const;

  double watched_seconds_ = 0;  // For which all its nodes reported. Gaps do not count.
  double counted_until_ = 0;
  double read_at_ = 0;  // By the nodes' clocks.
  double tied_ = 0;     // The cards that its nodes last said were its own.
  // The most of its cards on which it ran anything, however little, in one period.
  double most_in_use_ = 0;
  // Busy cards that no job was known to hold, and `watched_seconds_` when each last was.
  std::map<GpuId, double> unexplained_;

  Instant sample_time_;
  double sampled_busy_ = 0;
  Amount sampled_memory_bytes_;
  Instant sampled_unused_since_;
};

}  // namespace batchsight
