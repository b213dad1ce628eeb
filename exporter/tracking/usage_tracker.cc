#include "exporter/tracking/usage_tracker.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "exporter/accounting/measures.h"
#include "exporter/tracking/blocking_waste.h"

namespace batchsight {
namespace {

constexpr double kMeasurementsAWindow = 4;
constexpr double kSampleLasts = 0.75;  // As a share of the idle window.
// Seconds between the copies of a running job's summary in the ledger. After a restart, a verdict
// stands from the time of its copy.
constexpr double kStoreEvery = 600;
constexpr double kStoreIdleEvery = 60;
// While the ledger cannot be written, no more than this many summaries wait for it.
constexpr size_t kMostUnstored = 200'000;

}  // namespace

void UsageTracker::BeginPoll(const std::vector<Job>& jobs, double now) {
  ++poll_;
  last_poll_at_ = std::exchange(now_, now);
  due_.clear();
  if (periods_.empty()) return;
  raw_ids_.clear();
  for (const Job& job : jobs) {
    if (job.state != JobState::kPending) raw_ids_.insert(RawIdOf(job));
  }
  for (const auto& [id, entry] : jobs_) raw_ids_.insert(entry->job.nodes.raw_id());
  for (const StartedJob& job : ended_) raw_ids_.insert(job.nodes.raw_id());
}

UsageTracker::Entry& UsageTracker::EntryOf(const Job& job, const Sight& sight) {
  const double start = job.start_time.value_or(sight.state_since);
  std::unique_ptr<Entry>& entry = jobs_[job.id];
  const bool may_be_new = sight.is_first || (sight.has_changed_state && job.start_time);
  if (entry && !entry->is_new && may_be_new && start != entry->job.summary.start_time)
    End(std::exchange(entry, nullptr));
  if (!entry) entry = std::make_unique<Entry>();
  if (std::exchange(entry->is_new, false)) {
    entry->job.summary.id = job.id;
    entry->job.summary.start_time = start;
  } else if (sight.has_changed_state) {
    entry->job.ForgetWindows();
  }
  entry->poll = poll_;
  return *entry;
}

void UsageTracker::AddPeriods(const Job& job, double since, const Thresholds& thresholds,
                              StartedJob& started) {
  if (!last_period_ && periods_.empty()) return;
  started.nodes.SetJob(job);
  const EvidencePeriod* before = last_period_.get();
  for (const SharedPeriod& period : periods_) {
    if (job.state != JobState::kRunning) {
      started.nodes.AddMemory(*period, started.summary);
      continue;
    }
    started.nodes.Add(job, since, thresholds, *period, before, started.summary);
    started.gpus.Add(job, since, thresholds, *period, {nodes_, raw_ids_}, started.summary);
    before = period.get();
  }
}

bool UsageTracker::Judge(Job& job, const Sight& sight, const Thresholds& thresholds, Entry& entry,
                         Findings& findings) {
  StartedJob& started = entry.job;
  const double window = thresholds.idle_window;
  if (const auto sample = std::exchange(entry.sample, nullptr);
      sample && sample->time >= sight.state_since) {
    const bool believes_gpus = nodes_.BelievesGpuSample(job, sample->sample) ||
                               started.summary.gpus_by == MeasuredBy::kScheduler;
    started.AddSample(job, thresholds, std::move(*sample), believes_gpus);
  }

  UsageEvidence evidence{.now = now_, .is_first = sight.is_first, .cpu_lag = cpu_lag_};
  nodes_.Fill(job, window, evidence);
  if (!evidence.node_is_silent) started.AddListed(job, now_);
  if (started.measurement && started.measurement->time >= now_ - kSampleLasts * window) {
    evidence.sample = &started.measurement->sample;
    evidence.sample_time = started.measurement->time;
    job.usage.memory_bytes = evidence.sample->memory_bytes;
  }
  const bool has_changed = started.scheduler.Add(job, evidence, thresholds);
  findings = started.Find(job, evidence, thresholds);
  JudgeUse(findings, thresholds, job);
  if (findings.gpus.idle > 0) gpus_[job.id].idle = findings.gpus.idle;
  if (started.gpus.IsCovered(now_)) {
    for (const auto& [id, gpu] : started.summary.gpus) {
      if (gpu.peak_utilization) gpus_[job.id].unused_seconds.emplace_back(id, gpu.unused_seconds);
    }
  }

  // Asking a dead node would hold up the whole batch.
  const bool is_covered =
      started.nodes.IsCovered(now_) && (findings.gpus.held == 0 || started.gpus.IsCovered(now_));
  if (job.usage.cpu_seconds || is_covered || evidence.node_is_silent || sight.is_first)
    return has_changed;
  entry.asked_at = std::min(entry.asked_at, now_);  // The clock may have been set back.
  if (now_ - std::max(entry.asked_at, sight.state_since) >= window / kMeasurementsAWindow) {
    due_.push_back({job.resources.cpus.value_or(0), job.id, RawIdOf(job)});
  }
  return has_changed;
}

bool UsageTracker::Note(Job& job, const Sight& sight, const ExceptionRules& rules) {
  Entry& entry = EntryOf(job, sight);
  const Thresholds& thresholds = rules.For(job.owner->queue);
  AddPeriods(job, sight.state_since, thresholds, entry.job);
  Findings findings;
  const bool is_running = job.state == JobState::kRunning;
  const bool has_changed = is_running && Judge(job, sight, thresholds, entry, findings);
  entry.job.FillUsage(job, now_);
  const bool is_idle = entry.job.NoteExceptions(job, rules, sight.state_since, now_);
  if (is_idle) idle_[job.id] = entry.job.idle;
  if (is_running) entry.job.NoteRecentUse(job, findings, thresholds, now_);
  listed_.push_back({&job, &entry.job, sight.state_since});
  if (std::exchange(entry.was_idle, is_idle) != is_idle) entry.store_at = 0;
  return has_changed;
}

void UsageTracker::End(std::unique_ptr<Entry> entry) {
  if (entry->is_new) return;
  StartedJob& job = entry->job;
  job.summary.end_time = now_;
  if (job.summary.HasAnything() && unstored_.size() < kMostUnstored)
    unstored_.push_back(job.ToStore());
  if (!job.nodes.raw_id().empty() || nodes_.has_watts()) ended_.push_back(std::move(job));
}

void UsageTracker::SplitEnergy(const EnergyOptions& options, Charges& charges) {
  if (!energy_.HasWork(periods_, nodes_)) return;
  std::vector<EnergyTracker::Running> running;
  for (const auto& [job, started, since] : listed_) {
    if (job->state != JobState::kRunning) continue;
    running.push_back({job, started->summary.start_time,
                       std::max(since, started->summary.start_time), started->busy_ratio,
                       started->idle.cpus_since.has_value()});
  }
  absl::flat_hash_map<std::pair<ShortText, double>, JobSummary*> ended;
  for (StartedJob& job : ended_) ended[{job.summary.id, job.summary.start_time}] = &job.summary;
  energy_.Note({now_, running, last_period_.get(), periods_, nodes_, options}, charges,
               [&](const ShortText& id, double start, Meter meter, double joules, double seconds) {
                 const auto entry = jobs_.find(id);
                 if (entry != jobs_.end() && entry->second->job.summary.start_time == start) {
                   entry->second->job.summary.AddEnergy(meter, joules, seconds);
                 } else if (const auto summary = ended.find({id, start}); summary != ended.end()) {
                   summary->second->AddEnergy(meter, joules, seconds);
                 }
               });
}

void UsageTracker::CountBlockingWaste(const std::vector<Job>& jobs, Charges& charges) {
  // A job that sleeps still wakes now and then.
  constexpr double kNearlyUnused = 0.1;
  const auto is_empty = [](const std::vector<std::string>& queues) { return queues.empty(); };
  if (!nodes_.IsCurrent(now_) || std::ranges::all_of(nodes_.queue_sets(), is_empty)) return;
  const double gap = now_ - last_poll_at_;
  std::vector<UnusedResources> unused;
  std::vector<const Listed*> wasters;
  const auto add = [&](const Listed& row, const BlockingWaste& waste) {
    const double seconds =
        gap > kLongestPollGap ? 0 : std::clamp(now_ - row.since, 0.0, std::max(0.0, gap));
    const std::array<Amount, 2> amounts = {
        row.started->busy_ratio ? waste.cpus * seconds : Amount(),
        row.started->unused_gpus ? waste.gpus * seconds : Amount()};
    MeasuredUse& use = row.started->summary.use;
    // An owner's series begins at 0 with its first measured job.
    if (amounts[0] > 0 || amounts[1] > 0 || (amounts[0] && !use.blocking_cpu_seconds) ||
        (amounts[1] && !use.blocking_gpu_seconds)) {
      AddTo(charges.Of(row.job->owner).blocking_seconds, amounts);
    }
    AddTo({&use.blocking_cpu_seconds, 1}, std::span(amounts).first(1));
    AddTo({&use.blocking_gpu_seconds, 1}, std::span(amounts).last(1));
  };
  for (const Listed& row : listed_) {
    const StartedJob& started = *row.started;
    if (row.job->state != JobState::kRunning || (!started.busy_ratio && !started.unused_gpus))
      continue;
    const Amount cpus = Product(row.job->resources.cpus, Unused(1, started.busy_ratio));
    const UnusedResources own{row.job->nodes, std::floor(cpus.value_or(0) + kNearlyUnused),
                              started.unused_gpus.value_or(0)};
    if (own.cpus == 0 && own.gpus == 0) {
      add(row, {});
      continue;
    }
    unused.push_back(own);
    wasters.push_back(&row);
  }
  const std::vector<BlockingWaste> found = FindBlockingWaste(unused, jobs, nodes_, now_);
  for (size_t i = 0; i < found.size(); ++i) {
    add(*wasters[i], found[i]);
    if (const auto idle = idle_.find(wasters[i]->job->id); idle != idle_.end())
      idle->second.waiting_jobs = found[i].waiting_jobs;
  }
}

void UsageTracker::EndPoll(JobListing& listing, const EnergyOptions& energy, Charges& charges) {
  absl::erase_if(jobs_, [&](auto& entry) {
    if (entry.second->poll == poll_) return false;
    End(std::move(entry.second));
    return true;
  });
  std::vector<MeasuredUse> before;
  before.reserve(ended_.size());
  for (const StartedJob& job : ended_) before.push_back(job.summary.use);
  SplitEnergy(energy, charges);
  CountBlockingWaste(listing.jobs, charges);
  for (const Listed& row : std::exchange(listed_, {})) {
    const MeasuredUse& use = row.started->summary.use;
    JobUsage& usage = row.job->usage;
    usage.energy_joules = use.energy_joules;
    usage.metered_seconds = use.metered_seconds;
    usage.blocking_cpu_seconds = use.blocking_cpu_seconds;
    usage.blocking_gpu_seconds = use.blocking_gpu_seconds;
  }
  // Many jobs use the most memory just before they end.
  for (size_t i = 0; i < ended_.size(); ++i) {
    StartedJob& job = ended_[i];
    for (const SharedPeriod& period : periods_) {
      if (period->time() > job.summary.start_time && period->from() < job.summary.end_time)
        job.nodes.AddMemory(*period, job.summary);
    }
    if (job.summary.use != before[i] && unstored_.size() < kMostUnstored)
      unstored_.push_back(job.ToStore());
  }
  if (!periods_.empty()) last_period_ = periods_.back();
  periods_.clear();
  const double lag =
      last_period_ && last_period_->has_energy() ? EnergyTracker::kEndIsMeteredWithin : 0;
  const double read_until =
      last_period_ ? std::max(last_period_->time() - lag, now_ - kEvidenceLasts) : now_;
  while (!ended_.empty() && ended_.front().summary.end_time <= read_until) ended_.pop_front();

  listing.gpus = std::exchange(gpus_, {});
  listing.idle = std::exchange(idle_, {});
  listing.has_node_evidence = last_period_ != nullptr;
}

void UsageTracker::Clear() {
  for (auto& [id, entry] : jobs_) {
    entry->job.ForgetTimes();
    entry->sample.reset();
    entry->store_at = 0;
  }
  periods_.clear();
  ended_.clear();
  energy_.ForgetJobs();
  now_ = 0;
}

std::vector<std::string> UsageTracker::TakeJobsToMeasure(size_t most) {
  std::vector<DueJob> due = std::exchange(due_, {});
  std::ranges::stable_sort(due, std::ranges::greater(), &DueJob::cpus);
  due.resize(std::min(most, due.size()));
  asked_.clear();
  std::vector<std::string> raw_ids;
  for (const DueJob& job : due) {
    const auto entry = jobs_.find(job.id);
    if (entry == jobs_.end()) continue;
    entry->second->asked_at = now_;
    asked_[job.raw_id] = job.id;
    raw_ids.push_back(job.raw_id.str());
  }
  return raw_ids;
}

void UsageTracker::NoteSamples(const std::vector<UsageSample>& samples, double now) {
  for (const UsageSample& sample : samples) {
    const auto asked = asked_.find(sample.raw_id);
    const auto entry = asked == asked_.end() ? jobs_.end() : jobs_.find(asked->second);
    if (entry == jobs_.end()) continue;
    entry->second->sample =
        std::make_unique<StartedJob::Measurement>(StartedJob::Measurement{sample, now});
  }
}

CpuUsageWindow UsageTracker::WindowsOf(const ShortText& id) const {
  const auto entry = jobs_.find(id);
  return entry == jobs_.end() ? CpuUsageWindow() : entry->second->job.scheduler;
}

std::optional<JobSummary> UsageTracker::SummaryOf(const ShortText& id) const {
  const auto entry = jobs_.find(id);
  if (entry == jobs_.end() || !entry->second->job.summary.HasAnything()) return std::nullopt;
  return entry->second->job.summary;
}

void UsageTracker::Restore(StoredSummary stored) {
  std::unique_ptr<Entry>& entry = jobs_[stored.summary.id];
  // If the ledger has opened late, what was seen meanwhile may be of a later attempt.
  if (entry && entry->job.summary.start_time > stored.summary.start_time) return;
  entry =
      std::make_unique<Entry>(Entry{.job = StartedJob::From(std::move(stored)), .is_new = false});
}

void UsageTracker::Restore(const ShortText& id, CpuUsageWindow windows) {
  std::unique_ptr<Entry>& entry = jobs_[id];
  if (!entry) entry = std::make_unique<Entry>();
  entry->job.scheduler = std::move(windows);
}

std::vector<StoredSummary> UsageTracker::TakeSummaries(Running running) {
  std::vector<StoredSummary> summaries = std::exchange(unstored_, {});
  if (running == Running::kOmitted) return summaries;
  // At the start all are due, and copies of them all would double the memory that they take.
  const size_t most = summaries.size() + std::max<size_t>(2000, jobs_.size() / 10);
  for (auto& [id, entry] : jobs_) {
    if (running == Running::kDue && summaries.size() == most) break;
    if ((running == Running::kDue && now_ < entry->store_at) || !entry->job.summary.HasAnything())
      continue;
    summaries.push_back(entry->job.ToStore());
    // By the job's own age, so that not all are due at the same poll.
    const double every = entry->was_idle ? kStoreIdleEvery : kStoreEvery;
    entry->store_at =
        now_ + every - std::fmod(std::abs(now_ - entry->job.summary.start_time), every);
  }
  return summaries;
}

}  // namespace batchsight
