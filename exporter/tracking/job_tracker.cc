#include "exporter/tracking/job_tracker.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "exporter/accounting/clock_step.h"
#include "exporter/tracking/usage_tracker.h"

namespace batchsight {
namespace {

// While the ledger cannot be written, no more than this many ended jobs wait for it.
constexpr size_t kMostDeparted = 200'000;

constexpr size_t kLookAhead = 4;

struct Entry {
  // The history up to the last poll that listed the job.
  JobHistory Complete() const {
    JobHistory complete = *history;
    complete.Extend(seen_at);
    return complete;
  }

  SharedHistory history;
  double seen_at = 0;
  double waited = 0;  // Seconds that the last poll adds to the counters of waiting time.
  uint32_t poll = 0;  // The last one that listed it.
  bool is_unstored = true;
};

bool HasStarted(JobState state) {
  return state == JobState::kRunning || state == JobState::kSuspended ||
         state == JobState::kCompleting || state == JobState::kUnknown;
}

// Keeps the changes of state that can still count as flapping.
void TrimChanges(JobHistory& history, double now, const Thresholds& thresholds) {
  std::vector<double>& changes = history.recent_changes;
  std::erase_if(changes, [&](double time) { return time <= now - thresholds.flapping_window; });
  const auto enough = static_cast<std::ptrdiff_t>(thresholds.flapping_changes);
  if (std::ssize(changes) > enough) changes.erase(changes.begin(), changes.end() - enough);
}

void JudgeStates(const JobHistory& history, Job& job, double now, const Thresholds& thresholds) {
  const auto changes = std::ranges::count_if(
      history.recent_changes, [&](double time) { return time > now - thresholds.flapping_window; });
  if (job.state != JobState::kFinished &&
      changes >= static_cast<int64_t>(thresholds.flapping_changes))
    job.exceptions.emplace_back(kFlapping);

  const bool should_pass = job.state == JobState::kCompleting || job.state == JobState::kUnknown;
  if (should_pass && now - history.state_since > thresholds.stuck_after)
    job.exceptions.emplace_back(kStuck);
}

}  // namespace

struct JobTracker::State {
  bool Ignores(const Job& job, const HistoryRules& rules);
  JobHistory Begin(const Job& job, bool ignores_reason) const;
  bool Update(const Job& job, Entry& entry, bool ignores_reason,
              const Thresholds& thresholds) const;
  SharedHistory Note(Job& job, const ExceptionRules& rules);
  void CountWait(const Job& job, double seconds);
  void Forget(const Entry& entry);
  void SkipClockStep(double step);

  UsageTracker usage;
  uint32_t poll = 0;
  double now = 0;
  Amount steady;
  absl::flat_hash_map<ShortText, Entry> jobs;
  std::map<std::string, bool, std::less<>> ignored;  // By reason, for one poll.
  TrackerChanges changes;
  std::vector<SharedHistory> departed;  // Until they are stored.
  size_t departed_taken = 0;
};

bool JobTracker::State::Ignores(const Job& job, const HistoryRules& rules) {
  if (rules.ignored_reasons.empty() || !IsWaiting(job.state)) return false;
  const std::string_view reason = ReasonOf(job);
  auto known = ignored.find(reason);
  if (known == ignored.end())
    known = ignored.emplace(reason, MatchesWhole(rules.ignored_reasons, reason)).first;
  return known->second;
}

// An array task has waited for as long as the remainder that it came from, and for its reasons.
JobHistory JobTracker::State::Begin(const Job& job, bool ignores_reason) const {
  const bool is_task = !job.array_id.empty() && !job.id.ends_with('*');
  const auto remainder = is_task ? jobs.find(job.array_id.str() + "_*") : jobs.end();
  if (remainder == jobs.end() || remainder->second.history->submit_time != job.submit_time ||
      remainder->second.history->state != JobState::kPending) {
    return JobHistory::Begin(job, now, ignores_reason);
  }
  JobHistory history = remainder->second.Complete();
  history.id = job.id;
  history.Update(job, now, ignores_reason);
  return history;
}

// Returns whether the job's state or reason has changed.
bool JobTracker::State::Update(const Job& job, Entry& entry, bool ignores_reason,
                               const Thresholds& thresholds) const {
  const JobHistory& before = *entry.history;
  if (now >= entry.seen_at && before.owner == job.owner && before.IsUnchanged(job, ignores_reason))
    return false;
  JobHistory history = entry.Complete();
  history.owner = job.owner;
  const bool has_changed = history.Update(job, now, ignores_reason);
  TrimChanges(history, now, thresholds);
  if (has_changed || history.owner != before.owner) entry.is_unstored = true;
  entry.history = std::make_shared<const JobHistory>(std::move(history));
  return has_changed;
}

void JobTracker::State::CountWait(const Job& job, double seconds) {
  const auto key =
      std::tuple(job.state, std::string_view(job.owner->queue), job.reason_class, ReasonOf(job));
  auto total = changes.waited_seconds.find(key);
  if (total == changes.waited_seconds.end()) total = changes.waited_seconds.emplace(key, 0).first;
  total->second += seconds * static_cast<double>(job.tasks);
}

void JobTracker::State::Forget(const Entry& entry) {
  if (departed.size() < kMostDeparted)
    departed.push_back(std::make_shared<const JobHistory>(entry.Complete()));
}

// Moves what is known of each job along with the clock, so that the step counts for no state.
void JobTracker::State::SkipClockStep(double step) {
  // A job that was first seen while the clock was ahead seemed to have waited for all that time.
  absl::erase_if(jobs, [&](const auto& job) {
    const JobHistory& history = *job.second.history;
    return step < 0 && history.first_seen > now && history.submit_time <= now &&
           history.first_seen - history.submit_time.value_or(0) >= -step - kLongestPollGap;
  });
  for (auto& [id, entry] : jobs) {
    JobHistory history = entry.Complete();
    entry.seen_at = history.last_seen += step;
    history.state_since += step;
    for (double& time : history.recent_changes) time += step;
    entry.history = std::make_shared<const JobHistory>(std::move(history));
    entry.is_unstored = true;
  }
  usage.Clear();
}

SharedHistory JobTracker::State::Note(Job& job, const ExceptionRules& rules) {
  const bool ignores_reason = Ignores(job, rules.history);
  const bool counts_wait = IsWaiting(job.state) && !ignores_reason;
  auto found = jobs.find(job.id);
  if (found != jobs.end() && found->second.poll == poll) {
    // An array's waiting tasks may be in several rows.
    if (counts_wait) CountWait(job, found->second.waited);
    return found->second.history;
  }
  const bool is_new = found == jobs.end() || !found->second.history->IsOf(job);
  if (is_new && job.state == JobState::kFinished) return nullptr;
  if (is_new) {
    if (found != jobs.end()) Forget(found->second);
    JobHistory history = Begin(job, ignores_reason);
    history.owner = job.owner;
    Entry entry{.history = std::make_shared<const JobHistory>(std::move(history)), .seen_at = now};
    found = jobs.insert_or_assign(job.id, std::move(entry)).first;
  }

  Entry& entry = found->second;
  const Thresholds& thresholds = rules.For(job.owner->queue);
  const JobState before = entry.history->state;
  const int changes_before = entry.history->state_changes;
  const double gap = std::max(0.0, now - entry.seen_at);
  const bool has_changed = !is_new && Update(job, entry, ignores_reason, thresholds);
  entry.poll = poll;
  entry.seen_at = now;
  entry.waited = before == job.state && (!has_changed || gap <= kLongestPollGap) ? gap : 0;
  if (counts_wait) CountWait(job, entry.waited);

  JudgeStates(*entry.history, job, now, thresholds);
  const bool had_started = !is_new && before != JobState::kPending && before != JobState::kStarting;
  const UsageTracker::Sight sight{entry.history->state_since, !had_started,
                                  entry.history->state_changes != changes_before};
  if (HasStarted(job.state) && usage.Note(job, sight, rules)) entry.is_unstored = true;
  return entry.history;
}

JobTracker::JobTracker(double cpu_lag) : state_(new State{UsageTracker(cpu_lag)}) {}

JobTracker::~JobTracker() = default;

void JobTracker::NoteNodes(const std::vector<Node>& nodes, double now) {
  const std::lock_guard lock(mutex_);
  state_->usage.NoteNodes(nodes, now);
}

void JobTracker::NotePeriods(const std::vector<SharedPeriod>& periods) {
  const std::lock_guard lock(mutex_);
  for (const SharedPeriod& period : periods) state_->usage.NotePeriod(period);
}

size_t JobTracker::waiting_periods() const {
  const std::lock_guard lock(mutex_);
  return state_->usage.waiting_periods();
}

std::vector<std::string> JobTracker::TakeJobsToMeasure(size_t most) {
  const std::lock_guard lock(mutex_);
  return state_->usage.TakeJobsToMeasure(most);
}

void JobTracker::NoteSamples(const std::vector<UsageSample>& samples, double now) {
  const std::lock_guard lock(mutex_);
  state_->usage.NoteSamples(samples, now);
}

std::optional<JobSummary> JobTracker::SummaryOf(std::string_view id) const {
  const std::lock_guard lock(mutex_);
  return state_->usage.SummaryOf(id);
}

JobListing JobTracker::NoteJobs(std::vector<Job> jobs, double now, const ExceptionRules& rules,
                                Amount steady, const EnergyOptions& energy) {
  const std::lock_guard lock(mutex_);
  State& state = *state_;
  ++state.poll;
  const double step =
      ClockStep(now - state.now, steady && state.steady ? *steady - *state.steady : Amount());
  const bool is_first_poll = std::exchange(state.now, now) == 0;
  state.steady = steady;
  if (step != 0 && !is_first_poll) state.SkipClockStep(std::round(step));
  state.changes.last_poll = now;
  state.ignored.clear();
  state.usage.BeginPoll(jobs, now);
  // Tasks come before their remainders, so as to inherit the last poll's; and a live job beats a
  // finished one with its id.
  const auto turn = [](const Job& job) {
    return job.state == JobState::kFinished ? 2 : int{job.id.ends_with('*')};
  };
  std::vector<SharedHistory> histories(jobs.size());
  std::array<std::vector<size_t>, 2> later;
  for (size_t place = 0; place < jobs.size(); ++place) {
    // A large table is not in the cache.
    if (place + kLookAhead < jobs.size()) state.jobs.prefetch(jobs[place + kLookAhead].id);
    if (const int own = turn(jobs[place]); own > 0) {
      later.at(own - 1).push_back(place);
    } else {
      histories[place] = state.Note(jobs[place], rules);
    }
  }
  for (const std::vector<size_t>& places : later) {
    for (const size_t place : places) histories[place] = state.Note(jobs[place], rules);
  }
  absl::erase_if(state.jobs, [&](const auto& entry) {
    if (entry.second.poll != state.poll) state.Forget(entry.second);
    return entry.second.poll != state.poll;
  });
  JobListing listing{now, std::move(jobs), std::move(histories), state.departed};
  state.usage.EndPoll(listing, energy, state.changes.charges);
  return listing;
}

void JobTracker::Restore(StoredJobs stored) {
  if (!stored.last_poll) return;
  const std::lock_guard lock(mutex_);
  State& state = *state_;
  for (StoredSummary& summary : stored.summaries) state.usage.Restore(std::move(summary));
  state.usage.energy().Restore(stored.meters);
  absl::flat_hash_set<ShortText> ids;
  for (TrackedJob& job : stored.jobs) {
    Entry entry{.history = job.history, .seen_at = *stored.last_poll, .is_unstored = false};
    if (job.history->state == JobState::kRunning)
      state.usage.Restore(job.history->id, std::move(job.usage));
    state.jobs.insert_or_assign(job.history->id, std::move(entry));
    if (!state.departed.empty()) ids.insert(job.history->id);
  }
  // If the ledger has opened late, the next poll counts the time since `last_poll` anew. Only the
  // jobs that came and went since then are news to it.
  state.changes = {};
  state.now = *stored.last_poll;
  state.steady.reset();
  std::erase_if(state.departed, [&](const SharedHistory& job) {
    return job->first_seen <= stored.last_poll || ids.contains(job->id);
  });
}

TrackerChanges JobTracker::TakeChanges(Listed which) {
  const std::lock_guard lock(mutex_);
  State& state = *state_;
  using enum UsageTracker::Running;
  TrackerChanges changes = std::exchange(state.changes, {});
  const size_t taken = std::exchange(state.departed_taken, state.departed.size());
  changes.departed.assign(state.departed.begin() + static_cast<std::ptrdiff_t>(taken),
                          state.departed.end());
  changes.summaries = state.usage.TakeSummaries(which == Listed::kNoJobs ? kOmitted : kDue);
  if (which == Listed::kNoJobs) return changes;
  changes.charges.meters = state.usage.energy().TakeMeters();
  for (auto& [id, entry] : state.jobs) {
    if (!std::exchange(entry.is_unstored, false) && which != Listed::kAll) continue;
    changes.changed.push_back({entry.history, state.usage.WindowsOf(id)});
  }
  return changes;
}

std::vector<StoredSummary> JobTracker::TakeAllSummaries() {
  const std::lock_guard lock(mutex_);
  return state_->usage.TakeSummaries(UsageTracker::Running::kAll);
}

void JobTracker::NoteStored(const TrackerChanges& changes) {
  const std::lock_guard lock(mutex_);
  std::vector<SharedHistory>& departed = state_->departed;
  departed.erase(departed.begin(), departed.begin() + std::ssize(changes.departed));
  state_->departed_taken -= changes.departed.size();
}

}  // namespace batchsight
