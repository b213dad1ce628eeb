#include "exporter/metrics/section.h"
#include "scrapers/model/allocation.h"

namespace batchsight {
namespace {

struct Budget {
  std::string_view name;
  std::string_view origin;
  std::string_view pool;
  const Owner* owner;
  Amount limit;
  Amount used;
  Instant from;
  Instant to;
};

const Table<Budget> kBudgets(
    WithOwner<Budget>({{"budget", Text(&Budget::name)},
                       {"origin", Text(&Budget::origin)},
                       {"pool", Text(&Budget::pool)}}),
    {
        {.name = "hpc_budget_limit",
         .help = "The budget, in the unit that `pool` names.",
         .combine = Combine::kSum,
         .value = Field<&Budget::limit>},
        {.name = "hpc_budget_used",
         .help = "The amount of the budget that is spent, including running jobs.",
         .combine = Combine::kSum,
         .value = Field<&Budget::used>},
        {.name = "hpc_budget_start_timestamp_seconds",
         .help = "When the budget's current period began.",
         .value = Field<&Budget::from>},
        {.name = "hpc_budget_end_timestamp_seconds",
         .help = "When the budget's current period ends.",
         .value = Field<&Budget::to>},
    });

Pool PoolOf(const Allocation& allocation) {
  if (allocation.pool == "cpu") return Pool::kCpuHours;
  return allocation.pool == "gpu" ? Pool::kGpuHours : Pool::kServiceUnits;
}

void WriteBudgetSection(const View& view, Page& page) {
  page.WriteEach(kBudgets, [&](auto add) {
    if (const AccountingSummary* accounting = view.snapshot.accounting.get()) {
      for (const BudgetSpend& budget : accounting->budgets) {
        add({budget.name, "configuration", Name(budget.pool), &budget.match, budget.limit,
             budget.spent, budget.from, budget.to});
      }
    }
    const std::vector<Allocation>* allocations = view.snapshot.allocations.get();
    for (size_t i = 0; allocations != nullptr && i < allocations->size(); ++i) {
      const Allocation& each = (*allocations)[i];
      const Owner owner{.user = each.user, .account = each.account, .qos = each.qos};
      // Without its user's name it would be added to the account's own budget.
      if (!each.user.empty() && view.options.labels.dropped.contains("user")) continue;
      add({"", "scheduler", Name(PoolOf(each)), &owner, each.limit_hours, each.counted_hours});
    }
  });
}

}  // namespace

Section BudgetSection() {
  return {"Budgets",
          "`pool` is `service_units`, `cpu_hours`, `gpu_hours` or `cost`. `origin` says where the "
          "budget is set:\n\n"
          "- `configuration`: `budget` is the [configured](usage.md#budgets) name, and the amount "
          "spent is exact.\n"
          "- `scheduler`: the budget is Slurm's `GrpTRESMins`, and the amount spent is the count "
          "that Slurm enforces.\n"
          "  That count may decay, so do not use it for billing.",
          {&kBudgets},
          WriteBudgetSection};
}

}  // namespace batchsight
