#include "exporter/html_report/breakdown.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "exporter/accounting/job_store.h"
#include "exporter/html_report/figures.h"
#include "exporter/report/job_groups.h"
#include "exporter/web/wording.h"

namespace batchsight {
namespace {

// CPUs and GPUs are weighed as they are for waste.
auto SizeOfOwner(const NamedTotals& owner) {
  const Usage& usage = owner.totals.usage;
  return JobWaste{usage[kCpuAllocated], usage[kGpuAllocated]}.Weight();
}

template <typename Unit>
std::vector<CalendarTotals> EmptyCalendar(const ReadTransaction& transaction,
                                          const Report& report) {
  const double from = report.period.from.value_or(0);
  const double to = report.period.to.value_or(0);
  const double first_end = FirstEndSince(transaction.database, -HUGE_VAL).value_or(0);
  std::vector<CalendarTotals> calendar;
  for (Unit unit(absl::ToCivilDay(TimeOf(from), report.zone)); StartOf(unit, report.zone) < to;
       ++unit) {
    const double start = StartOf(unit, report.zone);
    const double end = StartOf(unit + 1, report.zone);
    if (end <= start) continue;  // A day that the time zone skipped.
    const double first = std::max(start, from);
    const double last = std::min(end, to);
    // Before its first record, a database may have been purged, which is not the same as idle.
    const double ratio =
        first_end < last ? CoverageOf(transaction, first, last, report.zone).ratio : 0;
    calendar.push_back({absl::FormatCivilTime(unit), ratio * (last - first) / (end - start)});
  }
  return calendar;
}

}  // namespace

Breakdown BreakDown(const ReadTransaction& transaction, const Report& report) {
  const auto owner_of = [](const std::vector<std::string>& key) {
    return NameOfKey({key.begin() + 1, key.end()});
  };
  std::map<std::string, Totals> by_owner;
  for (const auto& [key, totals] : report.rows) by_owner[owner_of(key)].Add(totals);
  Breakdown breakdown;
  std::vector<NamedTotals>& owners = breakdown.owners;
  for (const auto& [name, totals] : by_owner) owners.push_back({name, totals});
  std::sort(owners.begin(), owners.end(), [](const NamedTotals& a, const NamedTotals& b) {
    return std::tuple(SizeOfOwner(b), a.name) < std::tuple(SizeOfOwner(a), b.name);
  });
  std::map<std::string, size_t> colours;
  for (size_t i = 0; i < std::min(Breakdown::kColours, owners.size()); ++i)
    colours[owners[i].name] = owners[i].colour = i + 1;

  std::vector<CalendarTotals>& calendar = breakdown.calendar;
  calendar = report.by.front() == kByDay ? EmptyCalendar<absl::CivilDay>(transaction, report)
                                         : EmptyCalendar<absl::CivilMonth>(transaction, report);
  for (const auto& [key, totals] : report.rows) {
    const auto entry = std::ranges::find(calendar, key.front(), &CalendarTotals::name);
    if (entry == calendar.end()) continue;
    entry->totals.Add(totals);
    entry->by_colour[colours[owner_of(key)]].Add(totals);
  }
  return breakdown;
}

std::vector<NamedTotals> FirstAndRest(std::vector<NamedTotals> rows, size_t count) {
  if (rows.size() <= count + 1) return rows;
  NamedTotals rest{web::Counted(static_cast<double>(rows.size() - count), "other")};
  for (size_t i = count; i < rows.size(); ++i) rest.totals.Add(rows[i].totals);
  rows.resize(count);
  rows.push_back(std::move(rest));
  return rows;
}

}  // namespace batchsight
