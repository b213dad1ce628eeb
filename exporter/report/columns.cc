#include "exporter/report/columns.h"

#include <cmath>
#include <numeric>

#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "fmt/format.h"
#include "scrapers/text/strings.h"

namespace batchsight {
namespace {

constexpr double kPercent = 0.01;

auto Used(UsageField field) {
  return [field](const Totals& totals) { return totals.usage.at(field); };
}

auto Finished(FinishedField field) {
  return [field](const Totals& totals) { return totals.finished.at(field); };
}

auto Efficiency(FinishedField used, FinishedField allocated) {
  return [=](const Totals& totals) {
    return Ratio(totals.finished.at(used), totals.finished.at(allocated));
  };
}

Amount Jobs(const Totals& totals) { return std::reduce(totals.jobs.begin(), totals.jobs.end()); }

Amount MeanWait(const Totals& totals) {
  return Ratio(totals.finished[kWaitSeconds], totals.started_jobs);
}

Amount Expansion(const Totals& totals) {
  return Ratio(totals.finished[kWaitSeconds].value_or(0) + totals.started_run_seconds,
               totals.started_run_seconds);
}

Amount CpuUsedShare(const Totals& totals) {
  return Ratio(totals.usage[kCpuUsed], totals.usage[kCpuMeasured]);
}

Amount MeteredShare(const Totals& totals) {
  return Ratio(totals.usage[kEnergyMetered], totals.usage[kCpuAllocated]);
}

auto OfEnergy(Amount (EnergyFactors::*convert)(Amount) const) {
  return
      [=](const Totals& totals) { return (totals.energy_factors.*convert)(totals.usage[kEnergy]); };
}

Amount GpuUsedShare(const Totals& totals) {
  const Amount held = totals.usage[kGpuMeasured];
  return Ratio(Unused(held, totals.usage[kGpuWasted]), held);
}

}  // namespace

std::vector<Column> Columns() {
  std::vector<Column> columns = {
      {"jobs", Jobs, "JOBS"},
      {"cpu_allocated_seconds", Used(kCpuAllocated), "CPU HOURS", kHour, 2},
      {"cpu_used_seconds", Used(kCpuUsed), "USED HOURS", kHour, 2},
      {"cpu_efficiency", CpuUsedShare, "CPU %", kPercent, 1},
      {"memory_allocated_byte_seconds", Used(kMemoryAllocated)},
      {"memory_efficiency", Efficiency(kMeasuredMemoryUsed, kMeasuredMemoryAllocated), "MEMORY %",
       kPercent, 1},
      {"run_seconds", Finished(kRunSeconds)},
      {"time_efficiency", Efficiency(kLimitedRunSeconds, kTimeLimitSeconds), "TIME %", kPercent, 1},
      {"gpu_allocated_seconds", Used(kGpuAllocated), "GPU HOURS", kHour, 2},
      {"node_allocated_seconds", Used(kNodeAllocated)},
      {"wait_seconds", Finished(kWaitSeconds)},
      {"mean_wait_seconds", MeanWait, "WAIT MINUTES", 60, 1},
      {"expansion_factor", Expansion},
      {"energy_joules", Used(kEnergy), "KWH", kJoulesPerKwh, 2},
      {"service_units", Used(kServiceUnits), "UNITS", 1, 2},
      {"cost", Used(kCost), "COST", 1, 2},
  };
  for (const Outcome outcome : kOutcomes) {
    columns.push_back({fmt::format("jobs_{}", Name(outcome)), [outcome](const Totals& totals) {
                         return totals.jobs.at(static_cast<size_t>(outcome));
                       }});
  }
  columns.push_back({"cpu_wasted_seconds", Used(kCpuWasted), "WASTED HOURS", kHour, 2});
  columns.push_back({"gpu_utilization_ratio", GpuUsedShare, "GPU %", kPercent, 1});
  columns.push_back({"gpu_wasted_seconds", Used(kGpuWasted), "WASTED GPU HOURS", kHour, 2});
  columns.insert(columns.end(),
                 {{"cpu_blocking_seconds", Used(kCpuBlocking), "BLOCKING HOURS", kHour, 2},
                  {"gpu_blocking_seconds", Used(kGpuBlocking), "BLOCKING GPU HOURS", kHour, 2},
                  {"energy_metered_ratio", MeteredShare, "METERED %", kPercent, 1},
                  {"facility_energy_joules", OfEnergy(&EnergyFactors::FacilityJoules),
                   "KWH WITH PUE", kJoulesPerKwh, 2},
                  {"emissions_grams", OfEnergy(&EnergyFactors::Grams), "KG CO2E", 1000, 2},
                  {"energy_cost", OfEnergy(&EnergyFactors::Cost), "ENERGY COST", 1, 2}});
  return columns;
}

std::string NameIn(TimeUnit unit, std::string_view name) {
  if (unit == TimeUnit::kSeconds || !name.ends_with("_seconds")) return std::string(name);
  return fmt::format("{}_hours", name.substr(0, name.rfind('_')));
}

Amount ValueIn(TimeUnit unit, std::string_view name, Amount value) {
  return unit == TimeUnit::kHours && name.ends_with("_seconds") ? Ratio(value, kHour) : value;
}

std::string TableCell(const Column& column, const Totals& totals) {
  const Amount value = column.value(totals);
  return value ? fmt::format("{:.{}f}", *value / column.unit, column.decimals) : "-";
}

// Rounding hides the last bits that sharing a job out leaves behind.
std::string Exact(Amount value) {
  if (!value || !std::isfinite(*value)) return "";
  return std::abs(*value) >= 1e15 ? fmt::format("{:.0f}", *value) : fmt::format("{:.15g}", *value);
}

std::string CsvText(const std::string& text) {
  const std::string_view bare = Trim(text);
  const bool is_formula = !bare.empty() && Contains("=+-@", bare.substr(0, 1));
  // Spreadsheets also split at semicolons.
  if (!is_formula && text.find_first_of("\",;\n") == std::string::npos) return text;
  return fmt::format("\"{}{}\"", is_formula ? "'" : "",
                     absl::StrReplaceAll(text, {{"\"", "\"\""}}));
}

Json JsonTime(Instant time, absl::TimeZone zone) {
  if (!time) return nullptr;
  return absl::FormatTime("%Y-%m-%dT%H:%M:%S%Ez", TimeOf(*time), zone);
}

Json JsonFigure(Amount value) {
  double rounded = 0;
  return absl::SimpleAtod(Exact(value), &rounded) ? JsonNumber(rounded) : Json();
}

void AddFigures(const std::vector<Column>& columns, const Totals& totals, Json& object) {
  for (const Column& column : columns) object[column.name] = JsonFigure(column.value(totals));
}

}  // namespace batchsight
