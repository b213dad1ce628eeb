#include "exporter/digest/limits.h"

#include <algorithm>
#include <cmath>

#include "exporter/html_report/html_report.h"
#include "exporter/web/wording.h"
#include "fmt/format.h"

namespace batchsight::digest {
namespace {

std::string_view UnitOfPool(std::string_view pool) {
  if (pool.starts_with("cpu")) return " CPU hours";
  if (pool.starts_with("gpu")) return " GPU hours";
  return pool == "cost" ? "" : " service units";
}

}  // namespace

std::vector<NearLimit> NearLimits(const std::vector<BudgetSpend>& budgets, const Snapshot& snapshot,
                                  double share, const LabelPolicy& labels, double now,
                                  absl::TimeZone zone) {
  std::vector<NearLimit> limits;
  const auto add = [&](const Owner& holder, const std::string& name, Amount used, Amount limit,
                       std::string (*spell)(Amount), std::string_view rest) {
    const Amount used_share = Ratio(used, limit);
    if (!used_share || *used_share < share) return;
    // Rounded down, so that 100% is all of it.
    limits.push_back(
        {holder, *used_share,
         fmt::format("{}: {:.0f}% is used, {} of {}{}.", name, std::floor(100 * *used_share + 1e-9),
                     spell(used), spell(limit), rest)});
  };
  for (const BudgetSpend& budget : budgets) {
    if (budget.to && *budget.to <= now) continue;
    std::string rest(UnitOfPool(Name(budget.pool)));
    if (budget.to)
      rest += ". It runs until " + PeriodInWords(*budget.to - 1, *budget.to, zone, false);
    add(budget.match, "Budget " + budget.name, budget.spent, budget.limit, web::Count, rest);
  }
  for (size_t i = 0; snapshot.allocations && i < snapshot.allocations->size(); ++i) {
    const Allocation& each = (*snapshot.allocations)[i];
    const Owner holder{.user = each.user, .account = each.account, .qos = each.qos};
    add(holder, "The scheduler's limit for " + OwnerInWords(holder, labels), each.counted_hours,
        each.limit_hours, web::Count, UnitOfPool(each.pool));
  }
  for (const SharedList<DiskUsage>& report : snapshot.disks) {
    for (const DiskUsage& usage : *report) {
      const OwnerField* field = OwnerFieldNamed(usage.kind);
      if (field == nullptr || usage.owner.empty()) continue;
      Owner holder;
      holder.*field->member = usage.owner;
      const std::string name =
          fmt::format("Quota of {} on {}{}{}", OwnerInWords(holder, labels), usage.filesystem,
                      usage.scope.empty() ? "" : " ", usage.scope);
      const auto limit_of = [](const Quota& quota) {
        return quota.soft_limit ? quota.soft_limit : quota.hard_limit;
      };
      add(holder, name, usage.bytes.used, limit_of(usage.bytes), web::Bytes, "");
      add(holder, name, usage.inodes.used, limit_of(usage.inodes), web::Count, " files");
    }
  }
  std::stable_sort(limits.begin(), limits.end(), [](const NearLimit& a, const NearLimit& b) {
    return a.used_share > b.used_share;
  });
  return limits;
}

}  // namespace batchsight::digest
