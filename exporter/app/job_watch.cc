#include "exporter/app/job_watch.h"

#include <memory>
#include <utility>

#include "exporter/polling/hooks.h"
#include "scrapers/text/strings.h"
#include "spdlog/spdlog.h"

namespace batchsight {
namespace {

// Measuring a job costs the scheduler several requests, and reaches each of the job's nodes.
constexpr size_t kMostMeasuredAPoll = 50;

}  // namespace

JobWatch::JobWatch(const SchedulerKind& kind, Books& books, const LiveOptions& options,
                   const Clock& clock)
    : ledger_(books.ledger()),
      options_(options),
      clock_(clock),
      tracker_(kind.cpu_lag),
      book_(tracker_, !ledger_.is_temporary()) {
  books.usage().OnFinished(
      [&options](Transaction& transaction, const FinishedJob& job, Arrival arrival) {
        CountExceptions(transaction, job, arrival, options.Get()->exceptions);
      });
}

// In whole seconds, like the times that schedulers give.
double JobWatch::Now() const { return static_cast<double>(absl::ToUnixSeconds(clock_.Now())); }

void JobWatch::Watch(std::vector<Source>& sources, Scheduler& scheduler) {
  AfterEachPoll<Job>(sources, [this](std::vector<Job>& jobs) { NoteJobs(jobs); });
  AfterEachPoll<Node>(sources,
                      [this](const std::vector<Node>& nodes) { tracker_.NoteNodes(nodes, Now()); });
  UsageMeter meter = scheduler.Meter();
  if (!meter) return;
  sources.push_back(MakeSource("usage", 1, [this, meter = std::move(meter)] {
    absl::StatusOr<Parsed<UsageSample>> samples =
        meter(tracker_.TakeJobsToMeasure(kMostMeasuredAPoll));
    if (samples.ok()) tracker_.NoteSamples(samples->records, Now());
    return samples;
  }));
}

// Jobs are judged whether or not the ledger works.
void JobWatch::NoteJobs(std::vector<Job>& jobs) {
  const std::shared_ptr<const MetricsOptions> options = options_.Get();
  absl::Status status;
  if (!is_restored_) {
    status = ledger_.Transact([&](Transaction& transaction) { book_.Restore(transaction); });
    is_restored_ = status.ok();
  }
  tracker_.NoteJobs(jobs, Now(), options->exceptions);
  if (is_restored_) {
    status = ledger_.Transact(
        [&](Transaction& transaction) { book_.Store(transaction, options->exceptions.history); });
  }
  if (!std::exchange(ledger_has_failed_, !status.ok()) && !status.ok())
    spdlog::warn("pending history is not being saved: {}", MessageOf(status));
}

}  // namespace batchsight
