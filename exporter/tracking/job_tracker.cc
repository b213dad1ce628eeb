#include "exporter/tracking/job_tracker.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/node_hash_map.h"

namespace batchsight {
namespace {

// While the ledger cannot be written, no more than this many ended jobs wait for it.
constexpr size_t kMostGone = 200'000;

constexpr double kMeasurementsAWindow = 4;
// As shares of the idle window.
constexpr double kSampleLasts = 0.75;
constexpr double kLoadLasts = 0.5;

struct Measurement {
  UsageSample sample;
  double time = 0;
};

struct DueJob {
  double cpus = 0;
  std::string id;
  std::string raw_id;
};

struct Entry {
  TrackedJob job;
  int64_t poll = 0;     // The last one that listed it.
  double waited = 0;    // Seconds that that poll adds to the counters of waiting time.
  double asked_at = 0;  // When it was last taken to be measured.
  std::unique_ptr<Measurement> measurement;
  bool is_unstored = true;
};

struct NodeReport {
  bool is_silent = false;
  Amount load;
};

NodeReport ReportOf(const Node& node) {
  // A dead node's load may be shown as 0.
  if (node.state == NodeState::kDown || node.state == NodeState::kUnknown ||
      node.power != Power::kOn) {
    return {.is_silent = true};
  }
  return {.load = node.load1};
}

void JudgeStates(JobHistory& history, Job& job, double now, const Thresholds& thresholds) {
  std::vector<double>& changes = history.recent_changes;
  std::erase_if(changes, [&](double time) { return time <= now - thresholds.flapping_window; });
  const auto enough = static_cast<std::ptrdiff_t>(thresholds.flapping_changes);
  if (std::ssize(changes) > enough) changes.erase(changes.begin(), changes.end() - enough);
  if (job.state != JobState::kFinished && std::ssize(changes) == enough)
    job.exceptions.emplace_back(kFlapping);

  const bool should_pass = job.state == JobState::kCompleting || job.state == JobState::kUnknown;
  if (should_pass && now - history.state_since > thresholds.stuck_after)
    job.exceptions.emplace_back(kStuck);
}

}  // namespace

struct JobTracker::State {
  UsageEvidence EvidenceOf(const Job& job, const Entry& entry, double window) const;
  void JudgeUsage(Job& job, Entry& entry, const Thresholds& thresholds, bool is_first);
  bool Ignores(const Job& job, const HistoryRules& rules);
  Entry Begin(const Job& job, bool ignores_reason) const;
  void Note(Job& job, const ExceptionRules& rules);
  void CountWait(const Job& job, double seconds);
  void Forget(Entry& entry);

  double cpu_lag = 0;
  int64_t poll = 0;
  double now = 0;
  absl::node_hash_map<std::string, Entry> jobs;
  absl::flat_hash_map<std::string, NodeReport> nodes;
  double nodes_time = 0;
  std::vector<DueJob> due;                             // As of the last poll.
  std::unordered_map<std::string, std::string> asked;  // Ids by raw id.
  std::map<std::string, bool, std::less<>> ignored;    // By reason, for one poll.
  TrackerNews news;
};

UsageEvidence JobTracker::State::EvidenceOf(const Job& job, const Entry& entry,
                                            double window) const {
  UsageEvidence evidence{.now = now, .cpu_lag = cpu_lag};
  if (const Measurement* last = entry.measurement.get();
      last != nullptr &&
      last->time >= std::max(now - kSampleLasts * window, entry.job.history.state_since)) {
    evidence.sample = &last->sample;
    evidence.sample_time = last->time;
  }
  if (!job.nodes.empty() && nodes_time >= now - kLoadLasts * window) evidence.load = 0;
  for (const std::string& name : job.nodes) {
    const auto node = nodes.find(name);
    const NodeReport report = node == nodes.end() ? NodeReport() : node->second;
    evidence.node_is_silent = evidence.node_is_silent || report.is_silent;
    if (!report.load) evidence.load.reset();
    if (evidence.load) *evidence.load += report.load.value_or(0);
  }
  return evidence;
}

void JobTracker::State::JudgeUsage(Job& job, Entry& entry, const Thresholds& thresholds,
                                   bool is_first) {
  const double window = thresholds.idle_window;
  UsageEvidence evidence = EvidenceOf(job, entry, window);
  evidence.is_first = is_first;
  if (entry.job.usage.Judge(job, evidence, thresholds)) entry.is_unstored = true;

  // Asking a dead node would hold up the whole batch.
  if (job.usage.cpu_seconds || evidence.node_is_silent || is_first) return;
  entry.asked_at = std::min(entry.asked_at, now);  // The clock may have been set back.
  if (now - std::max(entry.asked_at, entry.job.history.state_since) < window / kMeasurementsAWindow)
    return;
  due.push_back({job.resources.cpus.value_or(0), job.id, job.raw_id.empty() ? job.id : job.raw_id});
}

bool JobTracker::State::Ignores(const Job& job, const HistoryRules& rules) {
  if (rules.ignored_reasons.empty() || !IsWaiting(job.state)) return false;
  const std::string_view reason = ReasonOf(job);
  auto known = ignored.find(reason);
  if (known == ignored.end())
    known = ignored.emplace(reason, MatchesWhole(rules.ignored_reasons, reason)).first;
  return known->second;
}

// An array task has waited for as long as the remainder that it came from, and for its reasons.
Entry JobTracker::State::Begin(const Job& job, bool ignores_reason) const {
  const auto remainder = job.array_id.empty() ? jobs.end() : jobs.find(job.array_id + "_*");
  Entry entry{{JobHistory::Begin(job, now, ignores_reason)}};
  if (remainder == jobs.end() || job.id.ends_with('*')) return entry;
  const JobHistory& before = remainder->second.job.history;
  if (before.submit_time != job.submit_time || before.state != JobState::kPending) return entry;
  JobHistory& history = entry.job.history = before;
  history.id = job.id;
  history.Update(job, now, ignores_reason);
  return entry;
}

void JobTracker::State::CountWait(const Job& job, double seconds) {
  const auto key =
      std::tuple(job.state, std::string_view(job.owner->queue), job.reason_class, ReasonOf(job));
  auto total = news.waited_seconds.find(key);
  if (total == news.waited_seconds.end()) total = news.waited_seconds.emplace(key, 0).first;
  total->second += seconds * static_cast<double>(job.tasks);
}

void JobTracker::State::Forget(Entry& entry) {
  if (news.gone.size() < kMostGone) news.gone.push_back(std::move(entry.job.history));
}

void JobTracker::State::Note(Job& job, const ExceptionRules& rules) {
  const bool ignores_reason = Ignores(job, rules.history);
  auto found = jobs.find(job.id);
  if (found == jobs.end() && job.state == JobState::kFinished) return;
  if (found != jobs.end() && found->second.poll == poll) {
    // An array's waiting tasks may be in several rows.
    if (IsWaiting(job.state) && !ignores_reason) CountWait(job, found->second.waited);
    return;
  }
  if (found != jobs.end() && !found->second.job.history.IsOf(job)) {
    if (job.state == JobState::kFinished) return;
    Forget(found->second);
    jobs.erase(std::exchange(found, jobs.end()));
  }

  const bool is_new = found == jobs.end();
  if (is_new) found = jobs.emplace(job.id, Begin(job, ignores_reason)).first;
  Entry& entry = found->second;
  JobHistory& history = entry.job.history;
  if (history.owner != job.owner) {
    history.owner = job.owner;
    entry.is_unstored = true;
  }
  const bool had_started =
      !is_new && history.state != JobState::kPending && history.state != JobState::kStarting;
  const double gap = std::max(0.0, now - history.last_seen);
  const bool was_waiting = history.state == job.state;
  const int changes_before = history.state_changes;
  const bool has_changed = !is_new && history.Update(job, now, ignores_reason);
  entry.poll = poll;
  entry.waited = was_waiting && (!has_changed || gap <= kLongestPollGap) ? gap : 0;
  if (IsWaiting(job.state) && !ignores_reason) CountWait(job, entry.waited);

  const Thresholds& thresholds = rules.For(job.owner->queue);
  JudgeStates(history, job, now, thresholds);
  if (history.state_changes != changes_before) entry.job.usage = {};
  entry.is_unstored = entry.is_unstored || has_changed;
  if (job.state == JobState::kRunning) JudgeUsage(job, entry, thresholds, !had_started);
}

JobTracker::JobTracker(double cpu_lag) : state_(std::make_unique<State>()) {
  state_->cpu_lag = cpu_lag;
}

JobTracker::~JobTracker() = default;

void JobTracker::NoteNodes(const std::vector<Node>& nodes, double now) {
  const std::lock_guard lock(mutex_);
  state_->nodes.clear();
  for (const Node& node : nodes) state_->nodes.emplace(node.name, ReportOf(node));
  state_->nodes_time = now;
}

std::vector<std::string> JobTracker::TakeJobsToMeasure(size_t most) {
  const std::lock_guard lock(mutex_);
  std::vector<DueJob> due = std::exchange(state_->due, {});
  std::ranges::stable_sort(due, std::ranges::greater(), &DueJob::cpus);
  due.resize(std::min(most, due.size()));
  state_->asked.clear();
  std::vector<std::string> raw_ids;
  for (const DueJob& job : due) {
    state_->jobs.at(job.id).asked_at = state_->now;
    state_->asked[job.raw_id] = job.id;
    raw_ids.push_back(job.raw_id);
  }
  return raw_ids;
}

void JobTracker::NoteSamples(const std::vector<UsageSample>& samples, double now) {
  const std::lock_guard lock(mutex_);
  for (const UsageSample& sample : samples) {
    const auto asked = state_->asked.find(sample.raw_id);
    if (asked == state_->asked.end()) continue;
    if (const auto entry = state_->jobs.find(asked->second); entry != state_->jobs.end())
      entry->second.measurement = std::make_unique<Measurement>(Measurement{sample, now});
  }
}

void JobTracker::NoteJobs(std::vector<Job>& jobs, double now, const ExceptionRules& rules) {
  const std::lock_guard lock(mutex_);
  State& state = *state_;
  ++state.poll;
  state.now = now;
  state.news.last_poll = now;
  state.ignored.clear();
  state.due.clear();
  // Tasks come before their remainders, so as to inherit the last poll's; and a live job beats a
  // finished one with its id.
  const auto turn = [](const Job& job) {
    return job.state == JobState::kFinished ? 2 : int{job.id.ends_with('*')};
  };
  for (const int current : {0, 1, 2}) {
    for (Job& job : jobs) {
      if (turn(job) == current) state.Note(job, rules);
    }
  }
  for (auto entry = state.jobs.begin(); entry != state.jobs.end();) {
    if (entry->second.poll == state.poll) {
      ++entry;
    } else {
      state.Forget(entry->second);
      state.jobs.erase(entry++);
    }
  }
}

void JobTracker::Visit(const std::string& id,
                       const std::function<void(const TrackedJob&)>& visit) const {
  const std::lock_guard lock(mutex_);
  const auto found = state_->jobs.find(id);
  if (found != state_->jobs.end()) visit(found->second.job);
}

void JobTracker::Restore(TrackedJob job, double last_poll) {
  job.history.Extend(last_poll);
  const std::lock_guard lock(mutex_);
  std::string id = job.history.id;
  state_->jobs.insert_or_assign(std::move(id), Entry{.job = std::move(job), .is_unstored = false});
}

TrackerNews JobTracker::TakeNews(Stored which,
                                 const std::function<void(const TrackedJob&)>& store) {
  const std::lock_guard lock(mutex_);
  for (auto& [id, entry] : state_->jobs) {
    if (which == Stored::kNothing) break;
    if (std::exchange(entry.is_unstored, false) || which == Stored::kAll) store(entry.job);
  }
  return std::exchange(state_->news, {});
}

}  // namespace batchsight
