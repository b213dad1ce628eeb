#include "exporter/html_report/html_report.h"

#include <algorithm>
#include <cmath>

#include "exporter/accounting/job_store.h"
#include "exporter/html_report/charts.h"
#include "exporter/html_report/job_group_values.h"
#include "exporter/output/template.h"
#include "exporter/report/formats.h"
#include "exporter/web/wording.h"
#include "fmt/format.h"
#include "fmt/ranges.h"
#include "report_template.h"
#include "scrapers/text/status_macros.h"
#include "scrapers/text/strings.h"

namespace batchsight {
namespace {

constexpr double kLongestByDay = 62 * kDay;
constexpr double kMostCalendarColumns = 400;
constexpr size_t kOwnersInTheTable = 40;
constexpr size_t kSavingsShown = 10;
constexpr size_t kGroupsKept = 8192;

// Fixes the period, and puts day or month before the owner labels.
absl::Status SettleRequest(const ReadTransaction& transaction, const Terms& terms,
                           ReportRequest& request) {
  const Span span = SpanOf(transaction);
  if (!request.from && span.to) {
    const absl::CivilMonth last =
        absl::ToCivilMonth(TimeOf(request.to.value_or(*span.to) - 1), request.zone);
    const double year_ago = StartOf(last - 11, request.zone);
    // Not the start of the span: a database that purges old jobs answers for any time.
    const Instant first_end = FirstEndSince(transaction.database, -HUGE_VAL);
    if (first_end && *first_end < year_ago) request.from = year_ago;
  }
  const Span period = EmptyReport(transaction, request, terms).period;
  if (!period.from || !period.to)
    return absl::FailedPreconditionError("there is no data for this period");
  request.from = period.from;
  request.to = period.to;
  const double length = *period.to - *period.from;
  const bool asks_months = std::erase(request.by, kByMonth) > 0;
  const bool by_day =
      std::erase(request.by, kByDay) > 0 || (!asks_months && length <= kLongestByDay);
  if (length > kMostCalendarColumns * (by_day ? kDay : 31 * kDay)) {
    return absl::InvalidArgumentError(
        fmt::format("a chart holds at most {} {}s; give a later --from", kMostCalendarColumns,
                    by_day ? kByDay : kByMonth));
  }
  if (request.by.empty()) request.by = {"group"};
  request.by.emplace(request.by.begin(), by_day ? kByDay : kByMonth);
  return absl::OkStatus();
}

Json ReportSections(const std::vector<Figure>& figures, const Report& report,
                    const Breakdown& breakdown) {
  Json sections = Json::array();
  for (const Figure& figure : figures) {
    const bool is_first = sections.empty() || sections.back()["section"] != figure.section;
    if (is_first) sections.push_back({{"section", figure.section}});
    const bool is_known = figure.value(report.total).has_value();
    sections.back()["figures"].push_back(
        {{"title", figure.title},
         {"is_first", is_first},
         {"has_legend", &figure == &figures.front()},
         {"note", figure.note},
         {"total", figure.Text(report.total)},
         {"chart", is_known ? CalendarChart(figure, breakdown.calendar) : Json()},
         {"bars", is_known ? OwnerChart(figure, breakdown.owners) : Json()}});
  }
  return sections;
}

void AddReportTables(std::vector<Figure> figures, const Report& report, const Breakdown& breakdown,
                     Json& values) {
  std::erase_if(figures, [](const Figure& figure) { return !figure.is_headline; });
  const auto cells = [&](const Totals& totals, bool is_known) {
    Json texts = Json::array();
    for (const Figure& figure : figures)
      texts.push_back(is_known ? figure.Text(totals) : std::string(web::kUnknown));
    return texts;
  };
  for (const Figure& figure : figures)
    values["headlines"].push_back({{"title", figure.title}, {"total", figure.Text(report.total)}});
  for (const CalendarTotals& entry : breakdown.calendar) {
    values["calendar_rows"].push_back({{"name", entry.name},
                                       {"covered", CoveredPercent(entry.coverage)},
                                       {"cells", cells(entry.totals, entry.is_known())}});
  }
  for (const NamedTotals& owner : FirstAndRest(breakdown.owners, kOwnersInTheTable))
    values["owner_rows"].push_back({{"name", owner.name}, {"cells", cells(owner.totals, true)}});
  for (const NamedTotals& owner : breakdown.owners) {
    values["legend"].push_back(
        {{"name", owner.colour > 0 ? owner.name : "all others"}, {"colour", owner.colour}});
    if (owner.colour == 0) break;
  }
}

void AddSavings(const ReadTransaction& transaction, const Report& report, const JobGroups& groups,
                const JobWaste& all_waste, Json& values) {
  const LabelPolicy& labels = report.terms.labels;
  JobWaste listed;
  for (const JobGroup& group : groups.Heaviest(kSavingsShown)) {
    const Owner& owner = *transaction.owners.Get(group.owner);
    std::vector<std::string> key;
    for (const std::string& label : report.by) {
      if (const OwnerField* field = OwnerFieldNamed(label))
        key.push_back(labels.Shown(label, owner.*field->member));
    }
    Json row = JobGroupValues(group, owner, labels);
    row["owner"] = NameOfKey(key);
    if (std::ranges::count(report.by, "user") > 0) row["user"] = "";
    values["savings"].push_back(std::move(row));
    listed.Add(group.waste);
  }
  values["has_savings"] = values.contains("savings");
  values["has_gpu_savings"] = listed.gpu_seconds.has_value();
  if (const Amount share = Ratio(listed.cpu_seconds, all_waste.cpu_seconds))
    values["savings_share"] = web::Percent(share);
}

Json ReportHeading(const Report& report, const ReportRequest& request, double now) {
  std::vector<std::string> labels;
  for (size_t i = 1; i < report.by.size(); ++i) labels.push_back(web::InWords(report.by[i]));
  const std::string note = CoverageNote(report);
  const double days = (request.to.value_or(0) - request.from.value_or(0)) / kDay;
  const bool has_gaps = report.coverage.days_without_jobs > days / 10;
  return {{"cluster", report.terms.cluster},
          {"period",
           PeriodInWords(request.from.value_or(0), request.to.value_or(0), report.zone, false)},
          {"filter", OwnerInWords(request.match, report.terms.labels)},
          {"calendar_unit", report.by.front()},
          {"owner_label", fmt::to_string(fmt::join(labels, " and "))},
          {"covered_share", CoveredPercent(report.coverage.ratio)},
          {"is_incomplete", report.coverage.ratio < 0.99},
          {"empty_days", has_gaps ? web::Count(report.coverage.days_without_jobs) : ""},
          {"coverage", Words(note, "\n")},
          {"made", web::When(now, report.zone)}};
}

}  // namespace

std::string CoveredPercent(double ratio) {
  if (ratio > 0 && ratio < 0.001) return "<0.1%";
  return fmt::format("{:g}%", std::floor(1000 * ratio + 1e-9) / 10);
}

std::string PeriodInWords(double from, double to, absl::TimeZone zone, bool with_times) {
  const absl::CivilDay first = absl::ToCivilDay(TimeOf(from), zone);
  const absl::CivilDay last = absl::ToCivilDay(TimeOf(to - 1), zone);
  if (with_times && (StartOf(first, zone) != from || StartOf(last + 1, zone) != to))
    return fmt::format("{} to {}", web::When(from, zone), web::When(to, zone));
  std::string end =
      fmt::format("{}{}", last.day(), absl::FormatTime(" %B %Y", TimeOf(to - 1), zone));
  if (first == last) return end;
  const char* rest = first.year() != last.year()     ? " %B %Y"
                     : first.month() != last.month() ? " %B"
                                                     : "";
  return fmt::format("{}{} to {}", first.day(), absl::FormatTime(rest, TimeOf(from), zone), end);
}

std::string OwnerInWords(const Owner& owner, const LabelPolicy& labels) {
  std::vector<std::string> parts;
  for (const OwnerField& field : kOwnerFields) {
    if ((owner.*field.member).empty()) continue;
    const std::string shown = labels.Shown(field.label, owner.*field.member);
    parts.push_back(
        fmt::format("{} {}", web::InWords(field.label), shown.empty() ? "(hidden)" : shown));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

absl::StatusOr<std::string> MakeHtmlReport(const ReadTransaction& transaction,
                                           ReportRequest request, const Terms& terms,
                                           const ExceptionRules& rules,
                                           const ShowProgress& show_progress) {
  RETURN_IF_ERROR(SettleRequest(transaction, terms, request));
  JobGroups groups(kGroupsKept);
  JobWaste all_waste;
  const auto add = [&](const FinishedJob& job, OwnerId owner) {
    const std::optional<JobWaste> waste = CountedWaste(job, rules);
    if (!waste) return;
    groups.Add(job, owner, *waste);
    all_waste.Add(*waste);
  };
  // The second half of the progress is for a recount.
  const Report report = MakeReport(
      transaction, request, terms, [&](double part) { show_progress(std::min(part, 1.0) / 2); },
      add);
  if (!report.coverage.data.from && report.rows.empty())
    return absl::FailedPreconditionError("the records cover none of this period");
  if (groups.has_forgotten()) {
    groups.BeginRecount();
    all_waste = {};
    ForEachEnded(transaction, request, [&](const FinishedJob& job, OwnerId owner) {
      show_progress(0.5 + (job.end_time - *request.from) / (*request.to - *request.from) / 2);
      add(job, owner);
    });
  }

  const Breakdown breakdown = BreakDown(transaction, report);
  const std::vector<Figure> figures = FiguresFor(report.total);
  Json values = ReportHeading(report, request, transaction.now);
  values["sections"] = ReportSections(figures, report, breakdown);
  AddReportTables(figures, report, breakdown, values);
  AddSavings(transaction, report, groups, all_waste, values);
  return FillTemplate(kReportTemplate, values, Markup::kHtml);
}

}  // namespace batchsight
