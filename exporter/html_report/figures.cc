#include "exporter/html_report/figures.h"

#include <algorithm>
#include <array>

#include "exporter/report/columns.h"
#include "exporter/web/wording.h"

namespace batchsight {
namespace {

constexpr auto kFigureRows = std::to_array<FigureRow>({
    {.column = "jobs",
     .section = "Use",
     .title = "Jobs",
     .is_headline = true,
     .is_in_digest = true,
     .note = "Each job counts when it ends."},
    {.column = "cpu_allocated_seconds",
     .section = "Use",
     .title = "CPU hours",
     .unit = kHour,
     .is_headline = true,
     .is_in_digest = true,
     .note = "CPUs that jobs held, times the hours for which they held them."},
    {.column = "gpu_allocated_seconds",
     .section = "Use",
     .title = "GPU hours",
     .unit = kHour,
     .is_headline = true,
     .is_in_digest = true,
     .needs = "gpu_allocated_seconds",
     .note = "GPUs that jobs held, times the hours for which they held them."},
    {.column = "service_units",
     .section = "Use",
     .title = "Service units",
     .needs = "service_units",
     .note = "What jobs were charged."},
    {.column = "cost",
     .section = "Use",
     .title = "Cost",
     .is_headline = true,
     .is_in_digest = true,
     .needs = "cost",
     .note = "At the site's prices, in its currency."},
    {.column = "mean_wait_seconds",
     .section = "Waits",
     .title = "Mean wait",
     .kind = Figure::Kind::kDuration,
     .is_headline = true,
     .note = "From a job's submission to its start."},
    {.column = "cpu_efficiency",
     .section = "Efficiency",
     .title = "CPU efficiency",
     .kind = Figure::Kind::kRatio,
     .is_headline = true,
     .is_in_digest = true,
     .note = "The share of the CPU hours that jobs used."},
    {.column = "memory_efficiency",
     .section = "Efficiency",
     .title = "Memory efficiency",
     .kind = Figure::Kind::kRatio,
     .is_in_digest = true,
     .note = "Peak memory as a share of the memory that jobs held."},
    {.column = "gpu_utilization_ratio",
     .section = "Efficiency",
     .title = "GPU utilisation",
     .kind = Figure::Kind::kRatio,
     .is_in_digest = true,
     .needs = "gpu_allocated_seconds",
     .note = "The share of the measured GPU hours that jobs used."},
    {.column = "cpu_wasted_seconds",
     .section = "Waste",
     .title = "Unused CPU hours",
     .unit = kHour,
     .is_headline = true,
     .is_in_digest = true,
     .note = "Held by a job and not used, so that no other job could have them."},
    {.column = "gpu_wasted_seconds",
     .section = "Waste",
     .title = "Unused GPU hours",
     .unit = kHour,
     .is_in_digest = true,
     .needs = "gpu_allocated_seconds",
     .note = "Held by a job and not used, where the GPUs were measured."},
    {.column = "cpu_blocking_seconds",
     .section = "Waste",
     .title = "Blocking CPU hours",
     .unit = kHour,
     .is_in_digest = true,
     .needs = "cpu_blocking_seconds",
     .note = "An estimate of the unused CPU hours that waiting jobs could have used."},
    {.column = "gpu_blocking_seconds",
     .section = "Waste",
     .title = "Blocking GPU hours",
     .unit = kHour,
     .is_in_digest = true,
     .needs = "gpu_blocking_seconds",
     .note = "An estimate of the unused GPU hours that waiting jobs could have used."},
    {.column = "energy_joules",
     .section = "Energy",
     .title = "Energy in kWh",
     .unit = kJoulesPerKwh,
     .is_headline = true,
     .note = "What the nodes used for the jobs that were metered, without cooling."},
    {.column = "energy_metered_ratio",
     .section = "Energy",
     .title = "Share metered",
     .kind = Figure::Kind::kRatio,
     .needs = "energy_joules",
     .note = "The share of the CPU hours that this energy covers. The rest is not estimated."},
    {.column = "facility_energy_joules",
     .section = "Energy",
     .title = "Energy with cooling in kWh",
     .unit = kJoulesPerKwh,
     .needs = "facility_energy_joules",
     .note = "That energy times the facility's PUE."},
    {.column = "emissions_grams",
     .section = "Energy",
     .title = "CO2e in kg",
     .unit = 1000,
     .is_headline = true,
     .needs = "emissions_grams",
     .note = "From the electricity alone, at the site's PUE and its grid's intensity."},
    {.column = "energy_cost",
     .section = "Energy",
     .title = "Cost of energy",
     .needs = "energy_cost",
     .note = "At the site's PUE and price, in its currency."},
});

}  // namespace

std::string Figure::Text(const Totals& totals) const {
  if (kind == Kind::kSum) return web::Count(value(totals));
  return kind == Kind::kRatio ? web::Percent(value(totals)) : web::Length(value(totals));
}

std::vector<Figure> FiguresFor(const Totals& total) {
  const std::vector<Column> columns = Columns();
  const auto column_named = [&](std::string_view name) -> const Column& {
    return columns.at(
        static_cast<size_t>(std::ranges::find(columns, name, &Column::name) - columns.begin()));
  };
  std::vector<Figure> figures;
  for (const FigureRow& row : kFigureRows) {
    if (!row.needs.empty() && !(column_named(row.needs).value(total) > 0)) continue;
    figures.push_back({row, [value = column_named(row.column).value, unit = row.unit](
                                const Totals& totals) { return Ratio(value(totals), unit); }});
  }
  return figures;
}

std::string NameOfKey(const std::vector<std::string>& key) {
  std::string name;
  for (const std::string& value : key)
    name.append(name.empty() ? "" : " / ").append(value.empty() ? "(none)" : value);
  return name;
}

}  // namespace batchsight
