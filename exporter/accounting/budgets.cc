#include "exporter/accounting/budgets.h"

#include <algorithm>
#include <limits>

#include "exporter/accounting/feed.h"
#include "exporter/accounting/job_store.h"
#include "exporter/accounting/usage_pieces.h"
#include "exporter/ledger/schema.h"

namespace batchsight {
namespace {

constexpr double kNever = std::numeric_limits<double>::max();

absl::CivilDay DayOf(double time, absl::TimeZone zone = absl::UTCTimeZone()) {
  return absl::ToCivilDay(absl::FromUnixSeconds(static_cast<int64_t>(time)), zone);
}

BudgetSpend PresentPeriod(const BudgetRule& rule, double now, absl::TimeZone zone) {
  const auto midnight = [&](absl::CivilDay day) {
    return static_cast<double>(absl::ToUnixSeconds(absl::FromCivil(day, zone)));
  };
  BudgetSpend period{rule.name, rule.match, rule.pool, rule.limit, 0};
  if (rule.from) period.from = midnight(DayOf(*rule.from));
  if (rule.to) period.to = midnight(DayOf(*rule.to));
  if (rule.months == 0) return period;

  const absl::CivilDay first = DayOf(rule.from.value_or(0));
  const auto renewal = [&](int count) {
    const absl::CivilMonth month = absl::CivilMonth(first) + int64_t{count} * rule.months;
    return midnight(
        std::min(absl::CivilDay(month) + (first.day() - 1), absl::CivilDay(month + 1) - 1));
  };
  const double end = period.to.value_or(kNever);
  int count = 0;
  while (renewal(count + 1) <= now && renewal(count + 1) < end) ++count;
  period.from = renewal(count);
  period.to = std::min(renewal(count + 1), end);
  return period;
}

Amount InPool(const Usage& usage, Pool pool) {
  if (pool == Pool::kCpuHours) return Ratio(usage[kCpuAllocated], kHour);
  if (pool == Pool::kGpuHours) return Ratio(usage[kGpuAllocated], kHour);
  return usage[pool == Pool::kCost ? kCost : kServiceUnits];
}

void Charge(std::vector<BudgetSpend>& budgets, const Owner& owner, const UsagePieces& pieces,
            double sign) {
  for (BudgetSpend& budget : budgets) {
    if (!budget.spent || !Matches(owner, budget.match)) continue;
    for (const UsagePiece& piece : pieces) {
      const double share =
          ShareWithin(piece.start, piece.end, budget.from.value_or(0), budget.to.value_or(kNever));
      *budget.spent += sign * share * InPool(piece.usage, budget.pool).value_or(0);
    }
  }
}

}  // namespace

std::string_view Name(Pool pool) {
  static constexpr std::array kNames = {"service_units", "cpu_hours", "gpu_hours", "cost"};
  return kNames.at(static_cast<size_t>(pool));
}

void Budgets::Note(const FinishedJob& job, const RateHistory& rates, double sign) {
  if (!finished_.empty()) Charge(finished_, job.owner, PiecesOf(job, rates), sign);
}

std::vector<BudgetSpend> Budgets::Spend(Transaction& transaction, const Accruals& accruals,
                                        const RateHistory& rates, Instant complete_since) {
  std::vector<BudgetSpend> budgets;
  double earliest = kNever;
  for (const BudgetRule& rule : options_.budgets) {
    budgets.push_back(PresentPeriod(rule, transaction.now, zone_));
    earliest = std::min(earliest, budgets.back().from.value_or(0));
  }
  if (budgets.empty()) return budgets;
  if (!std::ranges::equal(budgets, finished_, {}, &BudgetSpend::from, &BudgetSpend::from)) {
    finished_ = budgets;
    ForEachEndedSince(transaction, earliest,
                      [&](const FinishedJob& job, OwnerId) { Note(job, rates, 1); });
  }

  budgets = finished_;
  accruals.ForEach([&](std::string_view, const Accrual& running) {
    const Owner& owner = *transaction.owners.Get(running.owner);
    Charge(budgets, owner, PiecesOf(running, owner.queue, rates), 1);
  });
  for (BudgetSpend& budget : budgets) {
    if (complete_since > budget.from.value_or(0)) budget.spent.reset();
  }
  return budgets;
}

std::vector<BudgetSpend> ReadBudgets(const ReadTransaction& transaction,
                                     const std::vector<BudgetRule>& rules, const RateHistory& rates,
                                     absl::TimeZone zone) {
  const Instant complete_since = RecallNumber(transaction.database, kCompleteSince);
  std::vector<BudgetSpend> budgets;
  double earliest = kNever;
  for (const BudgetRule& rule : rules) {
    BudgetSpend& budget = budgets.emplace_back(PresentPeriod(rule, transaction.now, zone));
    if (complete_since > budget.from.value_or(0)) budget.spent.reset();
    if (budget.spent) earliest = std::min(earliest, budget.from.value_or(0));
  }
  ForEachEndedSince(transaction, earliest, [&](const FinishedJob& job, OwnerId) {
    Charge(budgets, job.owner, PiecesOf(job, rates), 1);
  });
  ForEachAccrual(transaction, earliest, [&](std::string_view, const Accrual& running) {
    const Owner& owner = *transaction.owners.Get(running.owner);
    Charge(budgets, owner, PiecesOf(running, owner.queue, rates), 1);
  });
  return budgets;
}

}  // namespace batchsight
