#include "exporter/pipeline/job_stage.h"

#include <chrono>
#include <cmath>
#include <utility>

namespace batchsight {
namespace {

// Measuring a job costs the scheduler several requests, and reaches each of the job's nodes.
constexpr size_t kMostMeasuredAPoll = 50;

}  // namespace

void JobStage::Restore() {
  if (!stored_.valid()) {
    if (!writer_.HasRoom()) return;
    const auto read = std::make_shared<StoredJobs>();
    const auto promise = std::make_shared<std::promise<std::optional<StoredJobs>>>();
    stored_ = promise->get_future();
    writer_.Submit({.write =
                        [read](Transaction& transaction) {
                          *read = JobHistoryStore::Load(transaction.database);
                        },
                    .done =
                        [read, promise](bool is_committed) {
                          promise->set_value(is_committed ? std::optional(std::move(*read))
                                                          : std::nullopt);
                        }});
    writer_.WaitForSubmitted(options_.seconds_to_restore);
  }
  if (stored_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
  std::optional<StoredJobs> stored = stored_.get();
  if (!stored) return;
  tracker_.Restore(*std::move(stored));
  is_restored_ = true;
}

JobListing JobStage::Track(std::vector<Job> jobs, double now, double steady,
                           const ExceptionRules& rules, const EnergyOptions& energy) {
  if (!is_restored_) Restore();
  return tracker_.NoteJobs(std::move(jobs), now, rules, steady, energy);
}

std::shared_ptr<const TrackerChanges> JobStage::TakeChanges() {
  using enum JobTracker::Listed;
  if (!is_restored_) return nullptr;
  const JobTracker::Listed which = needs_all_jobs_.exchange(false) ? kAll : kChanged;
  return std::make_shared<const TrackerChanges>(
      tracker_.TakeChanges(options_.is_kept ? which : kNoJobs));
}

void JobStage::Store(Transaction& transaction, const TrackerChanges& changes,
                     const HistoryRules& rules) {
  finds_new_ledger_ = has_stored_ && !JobHistoryStore::HasStored(transaction.database);
  store_.Store(transaction, changes, rules);
}

void JobStage::NoteStored(const TrackerChanges& changes) {
  has_stored_ = true;
  if (finds_new_ledger_) needs_all_jobs_ = true;
  tracker_.NoteStored(changes);
}

absl::StatusOr<Parsed<UsageSample>> JobStage::Measure(const UsageMeter& meter, const Clock& clock) {
  absl::StatusOr<Parsed<UsageSample>> samples =
      meter(tracker_.TakeJobsToMeasure(kMostMeasuredAPoll));
  if (samples.ok()) tracker_.NoteSamples(samples->records, std::floor(UnixSeconds(clock)));
  return samples;
}

}  // namespace batchsight
