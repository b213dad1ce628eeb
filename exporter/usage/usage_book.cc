#include "exporter/usage/usage_book.h"

#include <algorithm>

#include "exporter/ledger/schema.h"
#include "exporter/usage/accruals.h"
#include "exporter/usage/arrays.h"
#include "exporter/usage/budgets.h"
#include "exporter/usage/feed.h"
#include "exporter/usage/job_store.h"

namespace batchsight {
namespace {

constexpr std::string_view kImportedAt = "imported_at";
constexpr std::string_view kFirstAccruedAt = "first_accrued_at";
constexpr std::string_view kDeletedUntil = "deleted_until";
constexpr std::string_view kHasParts = "has_parts";

constexpr int kMostRecent = 50'000;

Instant NewestEnd(Database& database) {
  return database.QueryNumber("SELECT max(end_time) FROM finished_jobs");
}

}  // namespace

Instant ImportedAt(Database& database) { return RecallNumber(database, kImportedAt); }

bool HasParts(Database& database) { return RecallNumber(database, kHasParts) == 1; }

struct UsageBook::State {
  int64_t epoch;
  bool has_history;
  bool has_parts;
  Instant deleted_until;
  Accruals accruals;
  Budgets budgets;
  Arrays arrays;
  bool has_just_imported = false;
};

UsageBook::UsageBook(const AccountingOptions& options, absl::TimeZone zone, Arrival history)
    : options_(options), zone_(zone), history_(history) {}

UsageBook::~UsageBook() = default;

UsageBook::State& UsageBook::StateOf(Transaction& transaction) {
  if (!state_ || state_->epoch != transaction.epoch) {
    Database& database = transaction.database;
    state_ = std::make_unique<State>(
        State{transaction.epoch, ImportedAt(database).has_value(), HasParts(database),
              RecallNumber(database, kDeletedUntil), Accruals(transaction, options_.billing),
              Budgets(options_, zone_)});
  }
  return *state_;
}

void UsageBook::AddFinished(Transaction& transaction, const std::vector<FinishedJob>& jobs) {
  State& state = StateOf(transaction);
  for (const FinishedJob& job : jobs) {
    // There is no telling a record this old from one that was counted and then deleted.
    if (job.end_time <= state.deleted_until) continue;
    const OwnerId owner = state.accruals.OwnerOf(transaction, job);
    if (!StoreFinished(transaction, job, owner)) continue;
    const Owner& whole = *transaction.owners.Get(owner);
    if (whole.group == job.owner.group) {
      Count(transaction, job, owner);
      continue;
    }
    FinishedJob with_group = job;
    with_group.owner = whole;
    Count(transaction, with_group, owner);
  }
}

void UsageBook::Count(Transaction& transaction, const FinishedJob& job, OwnerId owner) {
  State& state = *state_;
  const Arrival arrival = state.has_history ? Arrival::kNews : history_;
  const bool is_part = !job.part.empty();
  if (is_part && !std::exchange(state.has_parts, true))
    Remember(transaction.database, kHasParts, 1);

  const auto add = [&](std::string_view kind, bool by_owner, std::string_view detail,
                       std::span<const Amount> amounts) {
    transaction.counters.Add({kind, by_owner ? owner : kNobody, detail}, amounts, arrival);
  };
  CountFinished(job, state.has_parts && !is_part ? PartCpuSeconds(transaction, job) : std::nullopt,
                std::cref(add));
  state.accruals.Settle(transaction, job, owner, arrival);
  state.budgets.Note(job);
  state.arrays.Note(job);
  if (is_part) return;
  for (const FinishedHook& hook : hooks_) hook(transaction, job, arrival);
}

void UsageBook::AddRunning(Transaction& transaction, const std::vector<Job>& jobs) {
  State& state = StateOf(transaction);
  state.arrays.NoteListed(jobs);
  const bool is_first = !RecallNumber(transaction.database, kFirstAccruedAt);
  if (is_first) Remember(transaction.database, kFirstAccruedAt, transaction.now);
  state.accruals.Accrue(transaction, jobs,
                        is_first || !state.has_history ? history_ : Arrival::kNews);
  // The page has waited for this listing, so these are the first values that anyone sees.
  if (is_first && state.has_just_imported && !has_listing_failed_)
    transaction.counters.MarkFirstShown();
}

void UsageBook::NoteCaughtUp(Transaction& transaction) {
  State& state = StateOf(transaction);
  Database& database = transaction.database;
  if (!std::exchange(state.has_history, true)) {
    state.has_just_imported = true;
    Remember(database, kImportedAt, transaction.now);
    transaction.counters.MarkFirstShown();
  }
  if (!options_.retention) return;

  // Counting from the newest record too means that a wrong clock cannot empty the ledger.
  const double cut =
      std::min(transaction.now, NewestEnd(database).value_or(0)) - *options_.retention;
  const Instant deleted_until = DeleteEndedBefore(transaction, cut);
  if (!deleted_until) return;
  database.Execute("DELETE FROM running_jobs WHERE last_seen < ?", deleted_until);
  state.deleted_until = deleted_until;
  Remember(database, kDeletedUntil, deleted_until);
  Remember(database, kCompleteSince,
           std::max(deleted_until, RecallNumber(database, kCompleteSince)));
}

std::vector<FinishedJob> UsageBook::Recent(Transaction& transaction) {
  const double since = transaction.now - options_.show_finished;
  const Instant oldest_with_room = transaction.database.QueryNumber(
      "SELECT end_time FROM finished_jobs WHERE end_time >= ? ORDER BY end_time DESC "
      "LIMIT 1 OFFSET ?",
      since, kMostRecent);
  std::vector<FinishedJob> recent;
  ForEachEndedSince(transaction, oldest_with_room.value_or(since),
                    [&](const FinishedJob& job, OwnerId) {
                      if (!job.part.empty() || recent.size() == kMostRecent) return;
                      recent.push_back(job);
                      if (!state_->has_parts) return;
                      const Amount parts = PartCpuSeconds(transaction, job);
                      AddTo({&recent.back().cpu_seconds, 1}, {&parts, 1});
                    });
  return recent;
}

AccountingSummary UsageBook::Summarize(Transaction& transaction) {
  State& state = StateOf(transaction);
  AccountingSummary summary{.has_history = state.has_history,
                            .owners_folded = transaction.owners.folded(),
                            .newest_end = NewestEnd(transaction.database)};
  if (!state.has_history) return summary;
  summary.recent = Recent(transaction);
  summary.arrays = state.arrays.Totals(transaction, summary.recent);
  summary.budgets =
      state.budgets.Spend(transaction, RecallNumber(transaction.database, kCompleteSince));
  return summary;
}

}  // namespace batchsight
