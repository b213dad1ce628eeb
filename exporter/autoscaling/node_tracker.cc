#include "exporter/autoscaling/node_tracker.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>
#include <unordered_map>
#include <utility>

#include "exporter/autoscaling/tally.h"
#include "exporter/ledger/schema.h"
#include "re2/re2.h"
#include "scrapers/text/values.h"

namespace batchsight {
namespace {

using enum NodeEvent;

constexpr std::string_view kWatchedSince = "nodes_watched_since";
constexpr std::string_view kListedAt = "nodes_listed_at";

constexpr double kShortestPromptGap = 60;
constexpr double kPromptIntervals = 3;
// Over a longer gap, what the nodes were doing is unknown.
constexpr double kLongestBridgedGap = 900;
constexpr double kNodeMemory = 86400;  // For one that has gone.
constexpr double kReportMemory = 7 * 86400;
constexpr double kForever = std::numeric_limits<double>::infinity();

Life LifeFound(Phase phase) {
  if (phase == Phase::kStarting) return Life::Found({kStartRequested});
  if (phase == Phase::kOn) return Life::Found({kStartRequested, kReady});
  if (phase == Phase::kStopping) return Life::Found({kStartRequested, kReady, kStopRequested});
  return Life::Found({kStopped});
}

bool ComesAndGoes(const Node& node) {
  return node.cloud || node.power == Power::kOff || node.power == Power::kStopping;
}

}  // namespace

// The work of one listing.
class NodeTracker::Pass {
 public:
  Pass(NodeTracker& tracker, Transaction& transaction, const Moment& moment, Instant listed_at)
      : tracker_(tracker),
        held_jobs_(tracker.held_jobs_),
        database_(transaction.database),
        counters_(transaction.counters),
        moment_(moment),
        listed_at_(listed_at) {
    const std::vector<NodeClass>& classes = moment.options.classes;
    const auto priced = std::ranges::find(classes, kDefaultNodeClass, &NodeClass::name);
    default_class_ = priced != classes.end() ? &*priced : &unpriced_;
    for (const NodeClass& node_class : classes) Open(node_class, Arrival::kHistory);
  }

  void Baseline(const Node& node) {
    const auto [entry, is_new] = tracker_.records_.try_emplace(node.name);
    entry->second.course = FirstCourse(node, moment_.now);
    if (is_new) entry->second.life = LifeFound(entry->second.course.phase);
    changed_.insert(node.name);
  }

  void Take(ReportedEvent report) {
    if (!IsNewReport(database_, report)) return;
    report.time = std::min(report.time, moment_.now);
    NodeRecord& record = tracker_.records_[report.node];
    record.is_cloud = true;
    const std::vector<NodeEvent> events = record.life.AdmitReported(
        report, record.course.phase == Phase::kStarting, moment_.options.start_timeout);
    Count(report.node, record, events, report.time, "", true);
    ExplainEvent(database_, report, record.first_sequence);
    changed_.insert(report.node);
  }

  // Returns false if the node has gone for good.
  bool Follow(const std::string& name, NodeRecord& record, const Node* node) {
    const NodeRecord before = record;
    if (node != nullptr && ComesAndGoes(*node)) record.is_cloud = true;
    const NodeClass* node_class = ClassOf(name, record);
    if (node_class != nullptr) ForgetEndedJobs(name, node);
    for (const SeenEvent& seen :
         Advance(record.course, node, moment_, [&] { return !CutShort(name).empty(); })) {
      Take(name, record, seen);
    }
    if (node_class != nullptr) {
      const bool has_news = record.life != before.life || changed_.contains(name);
      if (has_news) CountLostJobs(name, record, *node_class);
      Account(name, record, node, *node_class);
    }
    const double last_change = std::max(record.course.since, record.life.last_time);
    if (node == nullptr && record.activity == Activity::kOff && !record.course.is_listed &&
        moment_.now - last_change > kNodeMemory) {
      DeleteNodeRecord(database_, name);
      return false;
    }
    if (record != before || changed_.contains(name)) StoreNodeRecord(database_, name, record);
    return true;
  }

  AutoscalerReport result;

 private:
  // Null for a node that is always there.
  const NodeClass* ClassOf(const std::string& name, const NodeRecord& record) {
    for (const NodeClass& node_class : moment_.options.classes) {
      for (const auto& pattern : node_class.patterns) {
        if (RE2::FullMatch(name, *pattern)) return &node_class;
      }
    }
    if (!record.is_cloud) return nullptr;
    Open(*default_class_, listed_at_ ? Arrival::kNews : Arrival::kHistory);
    return default_class_;
  }

  void Open(const NodeClass& node_class, Arrival arrival) {
    if (std::ranges::count(result.classes, node_class.name) > 0) return;
    result.classes.push_back(node_class.name);
    OpenCounters(counters_, node_class, arrival);
  }

  void Take(const std::string& name, NodeRecord& record, const SeenEvent& seen) {
    const double news_since = listed_at_.value_or(moment_.now) - kShortestPromptGap;
    const std::vector<NodeEvent> events =
        record.life.AdmitSeen(seen.event, seen.time, news_since, moment_.options.start_timeout);
    if (seen.event == kStartRequested && seen.is_timed && !events.empty())
      record.life.requested_time = seen.time;
    Count(name, record, events, seen.time, seen.reason, seen.is_timed);
  }

  // The reason is that of the last event; any before it is implied.
  void Count(const std::string& name, NodeRecord& record, const std::vector<NodeEvent>& events,
             double time, const std::string& reason, bool is_timed) {
    const NodeClass* node_class = ClassOf(name, record);
    if (node_class == nullptr) return;
    for (const NodeEvent event : events) {
      CountEvent(counters_, *node_class, event);
      const int64_t sequence = LogEvent(database_, {"", time, name, node_class->name, event,
                                                    event == events.back() ? reason : ""});
      if (event == kStartRequested) record.first_sequence = sequence;
      const Instant requested = record.life.requested_time;
      if (event == kReady && is_timed && requested && time >= *requested)
        CountBoot(counters_, *node_class, time - *requested);
    }
  }

  // A job that left the listing while its node was still well has ended in some other way. The
  // listings are not in step, so on a busy node that takes one more to be sure.
  void ForgetEndedJobs(const std::string& name, const Node* node) {
    if (!moment_.is_prompt || (Responds(node) && node->cpus_allocated == 0)) {
      held_jobs_.ForgetMissedBefore(name, kForever);
    } else if (Responds(node)) {
      held_jobs_.ForgetMissedBefore(name, *listed_at_);
    }
  }

  std::vector<HeldJobs::Attempt> CutShort(const std::string& name) {
    std::vector<HeldJobs::Attempt> attempts = held_jobs_.On(name);
    std::erase_if(attempts, [&](const HeldJobs::Attempt& attempt) {
      return HasRunItsCourse(database_, attempt.id, attempt.start_time);
    });
    return attempts;
  }

  // A cloud may give notice of a loss, which jobs can still beat; so they count once the scheduler
  // too has given the node up.
  void CountLostJobs(const std::string& name, const NodeRecord& record,
                     const NodeClass& node_class) {
    const Course& course = record.course;
    const bool is_given_up =
        course.phase == Phase::kStopping || ActivityOf(course, nullptr) == Activity::kOff;
    if (!record.life.Has(kLost) || !is_given_up) return;
    for (const HeldJobs::Attempt& attempt : CutShort(name)) {
      if (!IsNewlyLost(database_, attempt.id, attempt.start_time, moment_.now)) continue;
      // A stranded job's run time goes on rising.
      const double until_loss = std::max(0.0, record.life.last_time - attempt.start_time);
      CountLostJob(
          counters_, node_class,
          Times(attempt.cpus, std::min(until_loss, attempt.run_seconds.value_or(kForever))));
    }
  }

  void Account(const std::string& name, NodeRecord& record, const Node* node,
               const NodeClass& node_class) {
    const double gap = moment_.now - listed_at_.value_or(moment_.now);
    if (gap > 0 && (moment_.is_prompt || gap <= kLongestBridgedGap))
      CountTime(counters_, node_class, record.activity, gap);

    Activity activity = ActivityOf(record.course, node);
    activity == Activity::kOff ? held_jobs_.Release(name) : held_jobs_.Watch(name);
    // A host that has been asked for is paid for before it joins.
    if (activity == Activity::kOff && record.life.IsBooting() &&
        moment_.now - record.life.last_time < moment_.options.start_timeout) {
      activity = Activity::kBooting;
    }
    if (std::exchange(record.activity, activity) != activity || record.activity_since == 0)
      record.activity_since = moment_.now;
    if (node != nullptr || activity != Activity::kOff)
      result.nodes.push_back({name, node_class.name, activity, record.activity_since});
  }

  NodeTracker& tracker_;
  HeldJobs& held_jobs_;
  Database& database_;
  Counters& counters_;
  const Moment& moment_;
  const Instant listed_at_;  // The listing before this one.
  const NodeClass unpriced_{std::string(kDefaultNodeClass)};
  const NodeClass* default_class_;
  std::set<std::string> changed_;
};

NodeTracker::NodeTracker(bool scheduler_switches_nodes, double interval, double now)
    : scheduler_switches_nodes_(scheduler_switches_nodes),
      longest_prompt_gap_(std::max(kShortestPromptGap, kPromptIntervals * interval)),
      started_(std::floor(now)) {}

AutoscalerReport NodeTracker::NoteNodes(Transaction& transaction, const std::vector<Node>& nodes,
                                        std::vector<ReportedEvent> reports,
                                        const AutoscalerOptions& options) {
  Database& database = transaction.database;
  const double now = transaction.now;
  if (std::exchange(epoch_, transaction.epoch) != transaction.epoch)
    records_ = LoadNodeRecords(database);
  const Instant listed_at = RecallNumber(database, kListedAt);
  if (!listed_at) Remember(database, kWatchedSince, started_);
  Remember(database, kListedAt, now);

  const bool follows_interruption = std::exchange(is_interrupted_, false);
  if (follows_interruption) resumed_ = now;
  const Moment moment{.options = options,
                      .scheduler_switches_nodes = scheduler_switches_nodes_,
                      .now = now,
                      .is_prompt = listed_at && now - *listed_at <= longest_prompt_gap_,
                      .follows_interruption = follows_interruption,
                      .is_settling = now - resumed_ < options.quiet_after};
  Pass pass(*this, transaction, moment, listed_at);

  const Instant oldest = std::max(RecallNumber(database, kWatchedSince), {now - kReportMemory});
  std::ranges::stable_sort(reports, {}, &ReportedEvent::time);
  for (ReportedEvent& report : reports) {
    if (report.time >= oldest) pass.Take(std::move(report));
  }
  std::unordered_map<std::string_view, const Node*> listed;
  for (const Node& node : nodes) {
    listed[node.name] = &node;
    if (!listed_at) pass.Baseline(node);
    records_.try_emplace(node.name);
  }
  for (auto entry = records_.begin(); entry != records_.end();) {
    const auto node = listed.find(entry->first);
    const bool stays =
        pass.Follow(entry->first, entry->second, node != listed.end() ? node->second : nullptr);
    entry = stays ? std::next(entry) : records_.erase(entry);
  }
  Prune(database, now - kReportMemory);
  pass.result.events = RecentEvents(database, options.recent_events);
  return std::move(pass.result);
}

}  // namespace batchsight
