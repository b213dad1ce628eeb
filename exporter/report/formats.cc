#include "exporter/report/formats.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/ascii.h"
#include "exporter/output/table.h"
#include "exporter/report/columns.h"
#include "fmt/format.h"
#include "fmt/ranges.h"
#include "scrapers/text/repair.h"

namespace batchsight {
namespace {

std::string_view SourceName(Terms::Source source) {
  if (source == Terms::Source::kNowhere) return "none";
  return source == Terms::Source::kLedger ? "ledger" : "configuration";
}

std::string NoteTime(double time, absl::TimeZone zone) {
  return absl::FormatTime("%Y-%m-%d %H:%M", TimeOf(time), zone);
}

std::string EstimatesNote(const Totals& total) {
  std::string note;
  if (total.usage[kCpuBlocking] > 0 || total.usage[kGpuBlocking] > 0)
    note = "Blocking hours are an estimate of the waste that waiting jobs could have used.\n";
  if (!total.usage[kEnergy]) return note;
  const double share = Ratio(total.usage[kEnergyMetered], total.usage[kCpuAllocated]).value_or(0);
  note += fmt::format(
      "Energy: {:g}% of the CPU hours were metered, by {}. A node's idle power is split by "
      "allocation, and the rest by use.\n",
      std::floor(1000 * share + 1e-6) / 10, fmt::join(MeterNames(total.meters), ", "));
  const EnergyFactors& factors = total.energy_factors;
  std::vector<std::string> used;
  if (factors.pue) used.push_back(fmt::format("a PUE of {:g}", *factors.pue));
  if (factors.grams_per_kwh)
    used.push_back(fmt::format("{:g} g CO2e a kWh", *factors.grams_per_kwh));
  if (factors.price_per_kwh)
    used.push_back(fmt::format("a price of {:g} a kWh", *factors.price_per_kwh));
  if (used.empty()) return note;
  return fmt::format("{}Energy factors, for the whole period: {}.\n", note, fmt::join(used, ", "));
}

std::string TermsNote(const Report& report) {
  const Terms& terms = report.terms;
  std::string note;
  if (terms.rates_from == Terms::Source::kConfiguration) {
    note = "Rates: those of --config.file, for the whole period.\n";
  } else if (terms.rates_from == Terms::Source::kLedger) {
    note = "Rates: the ledger's";
    for (size_t i = 1; i < terms.rates.size(); ++i) {
      const double since = terms.rates[i].since;
      if (since > report.period.from && since < report.period.to)
        note += fmt::format(", changed on {}", NoteTime(since, report.zone));
    }
    note += ".\n";
  } else if (report.total.usage[kServiceUnits]) {
    note = "Rates: none are set; the units are the scheduler's own.\n";
  }
  if (terms.labels_from == Terms::Source::kNowhere) return note;
  return fmt::format(
      "{}Names are hidden as {} says.\n", note,
      terms.labels_from == Terms::Source::kLedger ? "the ledger's label policy" : "--config.file");
}

}  // namespace

std::string AsTable(const Report& report) {
  std::vector<Column> columns = Columns();
  std::erase_if(columns, [&](const Column& column) {
    return column.heading.empty() ||
           (column.name != "jobs" && column.value(report.total).value_or(0) == 0);
  });
  std::vector<std::vector<std::string>> lines(1);
  for (const std::string& name : report.by) lines[0].push_back(absl::AsciiStrToUpper(name));
  for (const Column& column : columns) lines[0].emplace_back(column.heading);

  const auto add = [&](std::vector<std::string> cells, const Totals& totals) {
    for (const Column& column : columns) cells.push_back(TableCell(column, totals));
    lines.push_back(std::move(cells));
  };
  for (const auto& [key, totals] : report.rows) {
    std::vector<std::string> cells = key;
    for (std::string& cell : cells) {
      std::ranges::replace(cell, '\n', ' ');
      if (cell.empty()) cell = "(none)";
    }
    add(std::move(cells), totals);
  }
  if (!report.coverage.data.from && report.rows.empty()) return CoverageNote(report);
  std::vector<std::string> all(report.by.size());
  all.front() = "(all)";
  add(std::move(all), report.total);
  return fmt::format("{}\n{}", AlignedTable(std::move(lines), {.left_aligned = report.by.size()}),
                     CoverageNote(report));
}

std::string AsCsv(const Report& report, TimeUnit unit) {
  const std::vector<Column> columns = Columns();
  std::vector<std::string> cells = report.by;
  for (const Column& column : columns) cells.push_back(NameIn(unit, column.name));
  std::string text = fmt::format("{}\n", fmt::join(cells, ","));
  for (const auto& [key, totals] : report.rows) {
    cells.clear();
    for (const std::string& value : key) cells.push_back(CsvText(value));
    for (const Column& column : columns)
      cells.push_back(Exact(ValueIn(unit, column.name, column.value(totals))));
    text += fmt::format("{}\n", fmt::join(cells, ","));
  }
  return text;
}

std::string AsJson(const Report& report) {
  const std::vector<Column> columns = Columns();
  Json rows = Json::array();
  for (const auto& [key, totals] : report.rows) {
    Json& row = rows.emplace_back();
    for (size_t i = 0; i < key.size(); ++i) row[report.by[i]] = RepairText(key[i], kMaxLabelBytes);
    AddFigures(columns, totals, row);
  }
  const Coverage& coverage = report.coverage;
  Json total;
  if (coverage.data.from || !report.rows.empty()) AddFigures(columns, report.total, total);
  const Json document = {
      {"from", JsonTime(report.period.from, report.zone)},
      {"to", JsonTime(report.period.to, report.zone)},
      {"coverage",
       {{"ratio", JsonFigure(coverage.ratio)},
        {"from", JsonTime(coverage.data.from, report.zone)},
        {"to", JsonTime(coverage.data.to, report.zone)},
        {"days_without_jobs", coverage.days_without_jobs},
        {"unread_seconds", JsonFigure(coverage.unread_seconds)},
        {"compared_until", JsonTime(coverage.compared_until, report.zone)}}},
      {"cluster", report.terms.cluster.empty() ? Json() : JsonString(report.terms.cluster)},
      {"rates", SourceName(report.terms.rates_from)},
      {"labels", SourceName(report.terms.labels_from)},
      {"energy",
       {{"meters", MeterNames(report.total.meters)},
        {"pue", JsonFigure(report.terms.energy.pue)},
        {"grams_per_kwh", JsonFigure(report.terms.energy.grams_per_kwh)},
        {"price_per_kwh", JsonFigure(report.terms.energy.price_per_kwh)}}},
      {"rows", std::move(rows)},
      {"total", std::move(total)},
  };
  return JsonText(document, 2) + '\n';
}

std::string CoverageNote(const Report& report) {
  const auto between = [&](const Span& span) {
    return absl::FormatTime("%Y-%m-%d %H:%M", TimeOf(span.from.value_or(0)), report.zone) +
           absl::FormatTime(" to %Y-%m-%d %H:%M %Z", TimeOf(span.to.value_or(0)), report.zone);
  };
  if (!report.period.from || !report.period.to) return "There is no data for this period.\n";
  const Coverage& coverage = report.coverage;
  std::string note = fmt::format("Period: {}. ", between(report.period));
  if (!coverage.data.from) return note + "The records cover none of it.\n" + TermsNote(report);
  // Rounded down, so that 100% is all of it.
  note += fmt::format("The records cover {:g}% of it", std::floor(1000 * coverage.ratio) / 10);
  note += coverage.ratio < 1 ? fmt::format(": {}.\n", between(coverage.data)) : ".\n";
  if (coverage.days_without_jobs > 0)
    note +=
        fmt::format("Days within them on which no job ended: {}.\n", coverage.days_without_jobs);
  if (coverage.unread_seconds > 0)
    note +=
        fmt::format("Seconds within them that have not been read: {}.\n", coverage.unread_seconds);
  if (coverage.compared_until) {
    note += fmt::format("They were last compared with the scheduler's on {}.\n",
                        NoteTime(*coverage.compared_until, report.zone));
  }
  return note + TermsNote(report) + EstimatesNote(report.total);
}

}  // namespace batchsight
