#include "exporter/pipeline/pipeline.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <span>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "exporter/tracking/job_counters.h"
#include "exporter/tracking/summary_store.h"
#include "scrapers/text/status_macros.h"

namespace batchsight {
namespace {

// In `serve`, the first listing waits this long for the histories from before a restart.
constexpr double kSecondsToRestore = 3;
// One poll of each source puts at most this many changes in the queue.
constexpr size_t kChangesAPoll = 3;

constexpr int kEvidenceIntervalFactor = 2;
// While the scheduler does not answer, no more periods than this wait for a listing.
constexpr size_t kMostWaitingPeriods = 8;

// The jobs that the ledger needs. A queue that is backing up must not hold whole listings.
SharedList<Job> JobsForLedger(const std::shared_ptr<const JobListing>& listing, bool is_behind) {
  if (!is_behind) return {listing, &listing->jobs};
  std::vector<Job> jobs;
  std::ranges::copy_if(listing->jobs, std::back_inserter(jobs), [](const Job& job) {
    return job.state != JobState::kPending || !job.array_id.empty();
  });
  return std::make_shared<const std::vector<Job>>(std::move(jobs));
}

}  // namespace

// A listing of jobs. It is judged and published at once; the ledger follows on its own thread.
Snapshot Pipeline::OnJobs(std::vector<Job> jobs) {
  listed_nodes_.Respell(jobs);
  const double now = UnixSeconds(setup_.clock);
  const double steady = setup_.clock.Steady();
  const std::shared_ptr<const MetricsOptions> options = setup_.options.Get();
  const auto listing = std::make_shared<const JobListing>(
      jobs_.Track(std::move(jobs), std::floor(now), steady, options->exceptions, options->energy));
  // Nothing is lost by waiting: the histories keep their changes, and usage accrues from each job's
  // whole run time.
  if (!writer_.HasRoom()) return {.jobs = listing};

  const SharedList<Job> listed = JobsForLedger(listing, writer_.size() >= kChangesAPoll);
  const std::shared_ptr<const TrackerChanges> changes = jobs_.TakeChanges();
  const auto write = [=, this](Transaction& transaction) {
    accounting_.Accrue(transaction, *listed, steady);
    if (changes) {
      jobs_.Store(transaction, *changes, options->exceptions.history);
      for (const StoredSummary& stored : changes->summaries) OnSummary(transaction, stored);
    }
    nodes_.NoteJobs(*listed, now);
  };
  const auto done = [=, this](bool is_committed) {
    if (is_committed) accounting_.NoteAccrued();
    if (changes) jobs_.NoteStored(*changes);
  };
  writer_.Submit({now, write, done});
  return {.jobs = listing};
}

// A listing of nodes. It is evidence on the jobs, and shows cloud nodes coming and going.
Snapshot Pipeline::OnNodes(std::vector<Node> nodes, bool is_whole) {
  const auto listed = std::make_shared<const std::vector<Node>>(std::move(nodes));
  listed_nodes_.Note(*listed);
  jobs_.tracker().NoteNodes(*listed, std::floor(UnixSeconds(setup_.clock)));
  if (setup_.config.poll.disabled.contains("autoscaler")) return {.nodes = listed};

  const bool has_room = writer_.HasRoom();
  if (!is_whole || !has_room) nodes_.NoteGap();
  const std::shared_ptr<const MetricsOptions> options = setup_.options.Get();
  if (has_room) writer_.Submit(nodes_.ChangeFor(listed, {options, &options->autoscaler}));
  return {.nodes = listed};
}

// What the nodes have measured. The next listing of jobs is judged by it.
Snapshot Pipeline::OnEvidence(const std::vector<SharedPeriod>& periods) {
  jobs_.tracker().NotePeriods(periods);
  return {.evidence = std::make_shared<const EvidenceStatus>(
              EvidenceStatus{periods.back()->reporting_nodes()})};
}

// A record from accounting, in the transaction that also moves the cursor past it. It takes the
// place of any earlier version of itself, in the ledger and in the counters.
void Pipeline::OnFinished(Transaction& transaction, FinishedJob& job, const Origin& origin) {
  listed_nodes_.Respell(std::span(&job, 1));
  if (job.shares_energy) {
    job.shares_energy = !HeldWholeNodes(job);
    if (listed_nodes_.has_listing()) {
      JudgeMigratedEnergy(transaction,
                          [&](const FinishedJob& old) { return listed_nodes_.HeldWhole(old); });
    }
  }
  if (has_summaries_.Get(transaction, [&] { return HasSummaries(transaction.database); }))
    job.measured = FindMeasured(transaction, job);
  const std::optional<UsageRecorder::Change> change =
      accounting_.recorder().Store(transaction, job, origin);
  if (!change) return;  // A repeat.
  if (change->earlier) TakeBack(transaction, change->earlier->job, change->earlier->owner);
  Count(transaction, job, change->owner);
  // Its earlier records, if it was resized, now get a smaller part of its summary.
  if (job.measured.energy_joules || job.measured.blocking_cpu_seconds > 0 ||
      job.measured.blocking_gpu_seconds > 0) {
    ApplySummaries(transaction, job.id);
  }
  if (!change->earlier && job.part.empty() && job.resources.unreadable != 0) {
    const std::lock_guard lock(unreadable_mutex_);
    unreadable_records_.Add(job.resources, job.id);
  }
}

// `report` and `ledger` poll no source, and ask for the nodes only if a record needs them.
bool Pipeline::HeldWholeNodes(const FinishedJob& job) {
  if (setup_.purpose != Purpose::kServe && !std::exchange(has_asked_for_nodes_, true) &&
      !listed_nodes_.has_listing() && !setup_.config.poll.disabled.contains("nodes")) {
    for (const Source& source : setup_.scheduler.Sources()) {
      if (source.name != "nodes") continue;
      if (const absl::StatusOr<Reading> reading = source.poll(); reading.ok())
        listed_nodes_.Note(std::get<std::vector<Node>>(reading->records));
    }
  }
  return listed_nodes_.HeldWhole(job);
}

// What a job has used. If it has ended and its record came first, that is corrected.
void Pipeline::OnSummary(Transaction& transaction, const StoredSummary& stored) {
  const JobSummary& summary = stored.summary;
  StoreSummary(transaction.database, stored);
  has_summaries_.Get(transaction, [] { return true; }) = true;
  if (summary.end_time) ApplySummaries(transaction, summary.id);
}

void Pipeline::ApplySummaries(Transaction& transaction, std::string_view id) {
  for (const StoredRecord& record : WithId(transaction, id)) {
    const MeasuredUse measured = FindMeasured(transaction, record.job);
    if (measured == record.job.measured || record.is_altered) continue;
    TakeBack(transaction, record.job, record.owner);
    Count(transaction, accounting_.recorder().SetMeasured(transaction, record, measured),
          record.owner);
  }
}

void Pipeline::Count(Transaction& transaction, const FinishedJob& job, OwnerId owner) {
  UsageRecorder& usage = accounting_.recorder();
  usage.Count(transaction, job, owner);
  CountUnderrun(transaction.counters, job, owner, usage.StartOfRecords(transaction),
                setup_.options.Get()->exceptions, 1);
}

void Pipeline::TakeBack(Transaction& transaction, const FinishedJob& job, OwnerId owner) {
  UsageRecorder& usage = accounting_.recorder();
  usage.TakeBack(transaction, job, owner);
  CountUnderrun(transaction.counters, job, owner, usage.StartOfRecords(transaction),
                setup_.options.Get()->exceptions, -1);
}

absl::Status Pipeline::Repair(std::span<const Correction> corrections, Medium medium) {
  return writer_.Commit([&](Transaction& transaction) {
    for (auto [job, duplicate] : corrections) {
      if (duplicate && accounting_.recorder().Delete(transaction, *duplicate)) {
        // The counters never saw an altered row. If it was the only one, they hold the true
        // figures.
        if (!duplicate->is_altered) {
          TakeBack(transaction, duplicate->job, duplicate->owner);
        } else if (!FindVersion(transaction, job, medium)) {
          TakeBack(transaction, job, duplicate->owner);
        }
      }
      OnFinished(transaction, job, {medium, job.end_time, true});
    }
  });
}

absl::StatusOr<PollResult> Pipeline::PollScheduler(const Source& source) {
  absl::StatusOr<Reading> reading = source.poll();
  name_.Settle(reading.ok());
  if (!reading.ok()) {
    if (source.name == "jobs") accounting_.NoteListingFailed();
    if (source.name == "nodes") {
      nodes_.NoteGap();
      listed_nodes_.NoteFailure();
    }
    return reading.status();
  }
  if (source.name == "jobs" || source.name == "reservations")
    listed_nodes_.AwaitFirstPoll(setup_.seconds_to_await_nodes);
  if (source.name == "jobs") first_evidence_.Await(setup_.seconds_to_await_evidence);
  if (auto* reservations = std::get_if<std::vector<Reservation>>(&reading->records))
    listed_nodes_.Respell(*reservations);
  PollResult result{.skipped = reading->skipped, .warning = std::move(reading->warning)};
  if (auto* jobs = std::get_if<std::vector<Job>>(&reading->records)) {
    result.part = OnJobs(std::move(*jobs));
  } else if (auto* nodes = std::get_if<std::vector<Node>>(&reading->records)) {
    result.part = OnNodes(std::move(*nodes), result.skipped == 0);
  } else {
    result.part = Snapshot::Of(std::move(reading->records));
  }
  return result;
}

absl::StatusOr<PollResult> Pipeline::PollUsage(const UsageMeter& meter) {
  ASSIGN_OR_RETURN(Parsed<UsageSample> samples, jobs_.Measure(meter, setup_.clock));
  RETURN_IF_ERROR(RequireAnyRecord(samples));
  return PollResult{{}, samples.skipped, std::move(samples.warning)};
}

absl::StatusOr<PollResult> Pipeline::PollEvidence() {
  const absl::Cleanup end = [this] { first_evidence_.NoteEnded(); };
  listed_nodes_.AwaitFirstPoll(setup_.seconds_to_await_nodes);
  name_.Settle(false);
  const std::string cluster = name_.Get();
  if (cluster.empty())
    return absl::UnavailableError("the scheduler has not told the cluster's name");
  // The time that is left out is read once they have been taken in.
  if (jobs_.tracker().waiting_periods() >= kMostWaitingPeriods)
    return PollResult{.warning = "no listing of jobs has come to judge by it"};
  ASSIGN_OR_RETURN(EvidenceStage::Result result,
                   evidence_->Poll(cluster, UnixSeconds(setup_.clock),
                                   setup_.options.Get()->exceptions.Windows()));
  return PollResult{OnEvidence(result.periods), 0, std::move(result.warning)};
}

absl::StatusOr<PollResult> Pipeline::PollAccounting() {
  listed_nodes_.AwaitFirstPoll(setup_.seconds_to_await_nodes);
  // Another cluster's ledger has to be refused before any record goes in.
  if (!ledger_.is_temporary()) name_.Settle(false);
  absl::StatusOr<PollResult> result = accounting_.Poll();
  // A file can be read during an outage, which must not fix the wrong name for as long as we serve.
  if (setup_.purpose != Purpose::kServe || !setup_.config.accounting.path.empty())
    name_.Settle(result.ok());
  if (result.ok()) {
    const std::lock_guard lock(unreadable_mutex_);
    result->part.unreadable_records = std::make_shared<UnreadableRequests>(unreadable_records_);
  }
  return result;
}

std::vector<PolledSource> Pipeline::Sources(std::vector<Source> others) {
  std::vector<PolledSource> sources;
  for (const Source& source : setup_.scheduler.Sources()) {
    sources.push_back(
        {source.name, source.interval_factor, [this, source] { return PollScheduler(source); }});
  }
  if (evidence_)
    sources.push_back({"prometheus", kEvidenceIntervalFactor, [this] { return PollEvidence(); }});
  if (const UsageMeter meter = setup_.scheduler.Meter())
    sources.push_back({"usage", 1, [this, meter] { return PollUsage(meter); }});
  if (!setup_.options.Get()->autoscaler.event_files.empty()) {
    sources.push_back(
        {"autoscaler", 1, [this] { return nodes_.PollFiles(setup_.options.Get()->autoscaler); }});
  }
  sources.push_back(
      {.name = "accounting", .poll = [this] { return PollAccounting(); }, .follows = "jobs"});
  for (Source& source : others) sources.push_back(WithoutStages(std::move(source)));
  // Any of them may be the only one that is switched on.
  for (PolledSource& source : sources) {
    source.poll = [this, poll = source.poll] {
      absl::StatusOr<PollResult> result = poll();
      privacy_.Refresh(result.ok());
      return result;
    };
  }
  return sources;
}

void Pipeline::AddCommitted(Snapshot& snapshot) const {
  // These two change after the counters, so they are read before them.
  snapshot.usage_awaits_jobs = accounting_.awaits_jobs();
  // A report that stood still would read as nothing starting and nothing spent.
  if (!writer_.is_failing()) snapshot.autoscaler = nodes_.report();
  snapshot.counters = ledger_.CommittedCounters();
}

absl::Status Pipeline::Read(const ReadWork& work) {
  if (!ledger_.is_temporary()) return reader_.Read(work);
  // It has no name by which another connection could open it.
  return writer_.Commit([&](Transaction& transaction) { work(transaction); });
}

Pipeline::~Pipeline() {
  const auto summaries = std::make_shared<std::vector<StoredSummary>>(jobs_.TakeLastSummaries());
  if (!summaries->empty() && writer_.HasRoom() && !writer_.is_failing()) {
    writer_.Submit({.write = [summaries, this](Transaction& transaction) {
      for (const StoredSummary& stored : *summaries) OnSummary(transaction, stored);
    }});
  }
  writer_.Stop();  // The queued changes refer to the stages.
}

Pipeline::Pipeline(const Setup& setup)
    : setup_(setup),
      name_(setup.scheduler, setup.cluster, std::string(setup.kind.name)),
      // The other commands print only for the user who runs them.
      privacy_(setup.purpose == Purpose::kServe || setup.purpose == Purpose::kCheck
                   ? setup.config.access.jobs
                   : JobAccess::kAll,
               setup.scheduler, setup.clock),
      ledger_(LedgerOptionsOf(setup.config, setup.purpose, setup.kind.name,
                              [this] { return name_.Known(); }),
              setup.clock),
      reader_(setup.config.accounting.storage_path, std::string(setup.kind.name), setup.clock,
              [this] { return name_.Known(); }),
      jobs_({.cpu_lag = setup.kind.cpu_lag,
             .is_kept = !ledger_.is_temporary(),
             .seconds_to_restore = setup.purpose == Purpose::kServe ? kSecondsToRestore : Amount()},
            writer_),
      nodes_(setup.config.poll, setup.kind.name, setup.clock),
      accounting_(setup.config, setup.options, setup.purpose, setup.scheduler, ledger_, writer_,
                  std::bind_front(&Pipeline::OnFinished, this), setup.clock) {
  if (setup.prometheus == nullptr) return;
  const PollOptions& poll = setup.config.poll;
  const auto chosen = poll.source_intervals.find("prometheus");
  evidence_.emplace(*setup.prometheus, setup.config.prometheus.matchers,
                    chosen == poll.source_intervals.end() ? kEvidenceIntervalFactor * poll.interval
                                                          : chosen->second,
                    listed_nodes_);
}

}  // namespace batchsight
