#include "exporter/tracking/job_history_store.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <limits>
#include <memory>
#include <unordered_map>
#include <vector>

#include "exporter/ledger/schema.h"
#include "exporter/tracking/job_counters.h"
#include "exporter/tracking/summary_store.h"
#include "fmt/format.h"
#include "fmt/ranges.h"
#include "scrapers/text/strings.h"
#include "scrapers/text/values.h"

namespace batchsight {
namespace {

constexpr std::string_view kLastPoll = "jobs_tracked_at";
constexpr std::string_view kAgedUntil = "jobs_aged_until";
// Histories age by no more than this in a poll, so that a wrong clock cannot delete them all.
constexpr double kMostAgeingAPoll = 3 * 3600;

std::vector<double> Numbers(std::string_view text) {
  std::vector<double> numbers;
  for (const std::string_view word : Words(text)) numbers.push_back(ParseNumber(word).value_or(0));
  return numbers;
}

template <typename Enum, size_t kSize>
Enum Named(const std::array<Enum, kSize>& values, std::string_view name, Enum otherwise) {
  const auto found = std::ranges::find(values, name, [](Enum value) { return Name(value); });
  return found == values.end() ? otherwise : *found;
}

// The counter's id, then each sample's time and value.
std::string Encode(const CpuWindow& window) {
  if (window.samples.empty()) return "";
  std::string text = std::to_string(window.counter);
  for (const CpuWindow::Sample& sample : window.samples)
    fmt::format_to(std::back_inserter(text), " {} {}", sample.time, sample.cpu_seconds);
  return text;
}

CpuWindow DecodeWindow(std::string_view text) {
  const std::vector<double> numbers = Numbers(text);
  CpuWindow window;
  if (!numbers.empty()) window.counter = static_cast<uint32_t>(numbers.front());
  for (size_t i = 1; i + 1 < numbers.size(); i += 2)
    window.samples.push_back({numbers[i], numbers[i + 1]});
  return window;
}

// A line for each: state, class, times and reason, with tabs between.
std::string Encode(const std::vector<ReasonTime>& reasons) {
  std::string text;
  for (const ReasonTime& time : reasons) {
    std::string reason = time.reason.str();
    std::ranges::replace_if(
        reason, [](char letter) { return letter == '\t' || letter == '\n'; }, ' ');
    fmt::format_to(std::back_inserter(text), "{}\t{}\t{} {} {}\t{}\n", Name(time.state),
                   Name(time.reason_class), time.seconds, time.first_seen, time.last_seen, reason);
  }
  return text;
}

std::vector<ReasonTime> DecodeReasons(std::string_view text) {
  std::vector<ReasonTime> reasons;
  for (const std::string_view line : Words(text, "\n")) {
    std::vector<std::string_view> fields = Split(line, '\t');
    fields.resize(4);
    std::vector<double> times = Numbers(fields[2]);
    times.resize(3);
    reasons.push_back({Named(kUnfinishedStates, fields[0], JobState::kPending),
                       Named(kReasonClasses, fields[1], ReasonClass::kOther), fields[3], times[0],
                       times[1], times[2]});
  }
  return reasons;
}

// Its fields in the order of kOwnerFields, each ended by kDetailSeparator.
std::string Encode(const Owner& owner) {
  std::string text;
  for (const OwnerField& field : kOwnerFields) {
    std::ranges::replace_copy(owner.*field.member, std::back_inserter(text), kDetailSeparator, ' ');
    text += kDetailSeparator;
  }
  return text;
}

Owner DecodeOwner(std::string_view text) {
  std::vector<std::string_view> values = Split(text, kDetailSeparator);
  values.resize(kOwnerFields.size());
  Owner owner;
  for (size_t i = 0; i < values.size(); ++i) owner.*kOwnerFields.at(i).member = values[i];
  return owner;
}

// `listed_jobs` and `past_jobs` begin with the same columns; `rest` fills any others.
template <typename... Rest>
void Insert(Database& database, const char* sql, const JobHistory& job, const Rest&... rest) {
  database.Execute(sql, job.id, job.name, Encode(*job.owner), job.submit_time, job.first_seen,
                   job.last_seen, job.restarts, Name(job.state), job.state_since,
                   fmt::to_string(fmt::join(job.state_seconds, " ")), job.state_changes,
                   fmt::to_string(fmt::join(job.recent_changes, " ")), Encode(job.reasons),
                   rest...);
}

constexpr int kOwnerColumn = 2;
constexpr int kFirstOwnColumn = 13;

JobHistory LoadHistory(const Rows& row) {
  JobHistory job{.id = row.Text(0),
                 .name = row.Text(1),
                 .owner = DecodeOwner(row.Text(kOwnerColumn)),
                 .submit_time = row.Number(3),
                 .first_seen = row.Number(4).value_or(0),
                 .last_seen = row.Number(5).value_or(0),
                 .restarts = row.Number(6).value_or(0),
                 .state = Named(kUnfinishedStates, row.Text(7), JobState::kFinished),
                 .state_since = row.Number(8).value_or(0),
                 .state_changes = static_cast<int>(row.Integer(10)),
                 .recent_changes = Numbers(row.Text(11)),
                 .reasons = DecodeReasons(row.Text(12))};
  std::vector<double> seconds = Numbers(row.Text(9));
  seconds.resize(job.state_seconds.size());
  std::ranges::copy(seconds, job.state_seconds.begin());
  return job;
}

TrackedJob LoadListed(const Rows& row) {
  JobHistory job = LoadHistory(row);
  if (const int64_t reason = row.Integer(kFirstOwnColumn); reason < std::ssize(job.reasons))
    job.current_reason = static_cast<int>(reason);
  return {
      std::make_shared<const JobHistory>(std::move(job)),
      {DecodeWindow(row.Text(kFirstOwnColumn + 1)), DecodeWindow(row.Text(kFirstOwnColumn + 2))}};
}

// Jobs leave in the order of their places, so neither statement reads more than it deletes.
void DeleteOldJobs(Transaction& transaction, const HistoryRules& rules) {
  Database& database = transaction.database;
  const double last = database.QueryNumber("SELECT max(place) FROM past_jobs").value_or(0);
  const double aged_until = RecallNumber(database, kAgedUntil).value_or(transaction.now);
  const double now = std::min(transaction.now, aged_until + kMostAgeingAPoll);
  Remember(database, kAgedUntil, now);
  // A record may come late, whatever is kept of pending history.
  const double keep = std::max(rules.keep, HistoryRules().keep);
  DeleteOldSummaries(database, aged_until - keep, now - keep);
  const Amount first_recent = database.QueryNumber(
      "SELECT place FROM past_jobs WHERE last_seen >= ? ORDER BY place LIMIT 1", now - rules.keep);
  database.Execute("DELETE FROM past_jobs WHERE place < ?",
                   std::max(first_recent.value_or(last + 1), last + 1 - rules.max_jobs));
}

}  // namespace

StoredJobs JobHistoryStore::Load(Database& database) {
  StoredJobs stored{.summaries = LoadRunningSummaries(database),
                    .last_poll = RecallNumber(database, kLastPoll),
                    .meters = LoadMeters(database)};
  Rows rows = database.Query("SELECT * FROM listed_jobs");
  while (rows.Next()) stored.jobs.push_back(LoadListed(rows));
  return stored;
}

bool JobHistoryStore::HasStored(Database& database) {
  return RecallNumber(database, kLastPoll).has_value();
}

void JobHistoryStore::Store(Transaction& transaction, const TrackerChanges& changes,
                            const HistoryRules& rules) {
  Database& database = transaction.database;
  for (const TrackedJob& job : changes.changed) {
    Insert(database,
           "INSERT OR REPLACE INTO listed_jobs "
           "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
           *job.history, job.history->current_reason, Encode(job.usage.measured),
           Encode(job.usage.load));
  }
  for (const SharedHistory& job : changes.departed) {
    // Another job may have its id by now.
    database.Execute("DELETE FROM listed_jobs WHERE id = ? AND first_seen = ?", job->id,
                     job->first_seen);
    Insert(database, "INSERT INTO past_jobs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)",
           *job);
  }
  CountWaits(transaction, changes);
  StoreCharges(transaction, changes.charges);
  if (changes.last_poll) Remember(database, kLastPoll, changes.last_poll);
  DeleteOldJobs(transaction, rules);
}

void JobHistoryStore::CountWaits(Transaction& transaction, const TrackerChanges& changes) {
  Counted& counted = counted_.Get(transaction, [&] {
    Counted known;
    for (const CounterRow& row : transaction.counters.Shown()) {
      if (row.kind != kPendingCounter && row.kind != kSuspendedCounter) continue;
      known.queues.insert(row.details.front());
      known.reasons.insert(row.details.back());
    }
    return known;
  });
  const auto admit = [](auto& names, size_t most, const std::string& name) {
    if (names.size() < most) names.insert(name);
    return names.contains(name) ? std::string_view(name) : kOtherOwner;
  };
  for (const auto& [wait, seconds] : changes.waited_seconds) {
    const auto& [state, queue, reason_class, own_reason] = wait;
    const std::string_view reason = admit(counted.reasons, kMostCountedReasons, own_reason);
    const bool is_pending = state == JobState::kPending;
    std::string details(admit(counted.queues, transaction.owners.most_queues(), queue));
    details += kDetailSeparator;
    if (is_pending) details.append(Name(reason_class)).push_back(kDetailSeparator);
    details += reason;
    // A new job's first poll adds nothing, so its series begins at 0 without being held there.
    transaction.counters.Add({is_pending ? kPendingCounter : kSuspendedCounter, kNobody, details},
                             std::array{Amount(seconds)},
                             seconds == 0 ? CounterStart::kAtOnce : CounterStart::kFromZero);
  }
}

std::optional<JobHistory> FindPastJob(const ReadTransaction& transaction, std::string_view id) {
  Rows rows = transaction.database.Query(
      "SELECT * FROM past_jobs WHERE id = ? ORDER BY place DESC LIMIT 1", id);
  if (!rows.Next()) return std::nullopt;
  return LoadHistory(rows);
}

void ForEachPastJob(const ReadTransaction& transaction, Amount place,
                    const std::function<bool(const Owner&)>& wanted,
                    const std::function<bool(const JobHistory&, int64_t place)>& visit) {
  Rows rows =
      transaction.database.Query("SELECT * FROM past_jobs WHERE place < ? ORDER BY place DESC",
                                 place.value_or(std::numeric_limits<double>::max()));
  std::unordered_map<std::string, bool> verdicts;  // By encoded owner.
  while (rows.Next()) {
    const auto [verdict, is_new] = verdicts.try_emplace(std::string(rows.Text(kOwnerColumn)));
    if (is_new) verdict->second = wanted(DecodeOwner(verdict->first));
    if (verdict->second && !visit(LoadHistory(rows), rows.Integer(kFirstOwnColumn))) return;
  }
}

}  // namespace batchsight
