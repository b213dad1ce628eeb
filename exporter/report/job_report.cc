#include "exporter/report/job_report.h"

#include <algorithm>
#include <ostream>
#include <utility>

#include "absl/strings/ascii.h"
#include "exporter/accounting/job_store.h"
#include "exporter/accounting/usage_recorder.h"
#include "exporter/output/table.h"
#include "exporter/output/terminal_text.h"
#include "exporter/report/columns.h"
#include "exporter/report/formats.h"
#include "fmt/format.h"
#include "fmt/ranges.h"
#include "scrapers/text/repair.h"

namespace batchsight {
namespace {

// A table is aligned in pieces, so that it needs no more memory for more jobs.
constexpr size_t kRowsAPiece = 10'000;
constexpr size_t kWidestJobName = 24;

using Texts = std::vector<std::pair<std::string_view, std::string>>;
using Figures = std::vector<std::pair<std::string_view, Amount>>;

Texts TextsOf(const FinishedJob& job, const Report& report) {
  const LabelPolicy& labels = report.terms.labels;
  Texts texts = {{"job", RepairText(job.id, kMaxLabelBytes)},
                 {"name", labels.Shown("name", job.name)}};
  for (const OwnerField& field : kOwnerFields)
    texts.emplace_back(field.label, labels.Shown(field.label, job.owner.*field.member));
  texts.emplace_back("outcome", Name(job.outcome));
  texts.emplace_back("end_time", JsonTime(job.end_time, report.zone).get<std::string>());
  return texts;
}

Figures OwnFiguresOf(const FinishedJob& job) {
  return {
      {"exit_code", job.exit_code},           {"cpus", job.resources.cpus},
      {"gpus", job.resources.gpus},           {"memory_bytes", job.resources.memory_bytes},
      {"memory_peak_bytes", PeakMemory(job)}, {"memory_wasted_byte_seconds", WastedMemory(job)}};
}

class JobWriter {
 public:
  JobWriter(const Report& report, std::string_view format, TimeUnit unit, std::ostream& out)
      : report_(report), format_(format), unit_(unit), out_(out) {
    // The outcome has a column of its own.
    std::erase_if(columns_, [&](const Column& column) {
      const bool is_in_table = !column.heading.empty() && column.name != "jobs" &&
                               column.name != "facility_energy_joules" &&
                               column.name != "cpu_used_seconds";
      return column.name.starts_with("jobs_") || (format == "table" && !is_in_table);
    });
    if (format == "json") out << "{\n\"rows\": [";
    if (format != "csv") return;
    std::vector<std::string> names;
    for (const auto& [name, text] : TextsOf({}, report)) names.emplace_back(name);
    for (const auto& [name, figure] : OwnFiguresOf({})) names.push_back(NameIn(unit, name));
    for (const Column& column : columns_) names.push_back(NameIn(unit, column.name));
    out << fmt::format("{}\n", fmt::join(names, ","));
  }

  void Add(const FinishedJob& job, const Totals& totals) {
    if (format_ == "csv") AddCsv(job, totals);
    if (format_ == "json") AddJson(job, totals);
    if (format_ == "table") AddToTable(job, totals);
    ++rows_;
  }

  void Finish() {
    if (format_ == "table") {
      WritePiece();
      out_ << (rows_ > 0 ? "\n" : "") << CoverageNote(report_);
    }
    if (format_ != "json") return;
    Json rest = Json::parse(AsJson(report_));
    rest.erase("rows");
    out_ << "\n]," << JsonText(rest, 2).substr(1) << '\n';
  }

 private:
  void AddCsv(const FinishedJob& job, const Totals& totals) {
    std::vector<std::string> cells;
    for (const auto& [name, text] : TextsOf(job, report_)) cells.push_back(CsvText(text));
    for (const auto& [name, figure] : OwnFiguresOf(job))
      cells.push_back(Exact(ValueIn(unit_, name, figure)));
    for (const Column& column : columns_)
      cells.push_back(Exact(ValueIn(unit_, column.name, column.value(totals))));
    out_ << fmt::format("{}\n", fmt::join(cells, ","));
  }

  void AddJson(const FinishedJob& job, const Totals& totals) {
    Json row;
    for (const auto& [name, text] : TextsOf(job, report_)) row[std::string(name)] = text;
    for (const auto& [name, figure] : OwnFiguresOf(job))
      row[std::string(name)] = JsonFigure(figure);
    AddFigures(columns_, totals, row);
    out_ << (rows_ > 0 ? ",\n" : "\n") << JsonText(row);
  }

  bool IsInTable(std::string_view name) const {
    return name == "job" || name == "name" || name == "user" || name == "outcome" ||
           std::ranges::count(report_.by, name) > 0;
  }

  void AddToTable(const FinishedJob& job, const Totals& totals) {
    std::vector<std::string>& cells = piece_.emplace_back();
    for (const auto& [name, text] : TextsOf(job, report_)) {
      if (!IsInTable(name)) continue;
      cells.push_back(name == "name" ? CutToColumns(Printable(text), kWidestJobName) : text);
      if (text.empty()) cells.back() = "-";
    }
    for (const Column& column : columns_) cells.push_back(TableCell(column, totals));
    if (piece_.size() == kRowsAPiece) WritePiece();
  }

  void WritePiece() {
    if (piece_.empty()) return;
    std::vector<std::string> headings;
    for (const auto& [name, text] : TextsOf({}, report_)) {
      if (IsInTable(name)) headings.push_back(absl::AsciiStrToUpper(std::string(name)));
    }
    const size_t texts = headings.size();
    for (const Column& column : columns_) headings.emplace_back(column.heading);
    for (size_t i = headings.size(); i-- > texts;) {
      const auto says_nothing = [&](const auto& cells) {
        return cells[i] == "-" || cells[i] == "0.00";
      };
      if (!headings[i].starts_with("CPU") && !headings[i].starts_with("WASTED HOURS") &&
          std::ranges::all_of(piece_, says_nothing)) {
        const auto place = static_cast<std::ptrdiff_t>(i);
        headings.erase(headings.begin() + place);
        for (std::vector<std::string>& cells : piece_) cells.erase(cells.begin() + place);
      }
    }
    piece_.insert(piece_.begin(), std::move(headings));
    out_ << AlignedTable(std::exchange(piece_, {}), {.left_aligned = texts});
  }

  const Report& report_;
  const std::string_view format_;
  const TimeUnit unit_;
  std::ostream& out_;
  std::vector<Column> columns_ = Columns();
  std::vector<std::vector<std::string>> piece_;
  size_t rows_ = 0;
};

}  // namespace

Report WriteJobReport(const ReadTransaction& transaction, const ReportRequest& request,
                      const Terms& terms, std::string_view format, TimeUnit unit,
                      std::ostream& out) {
  Report report = EmptyReport(transaction, request, terms);
  JobWriter writer(report, format, unit, out);
  const bool has_parts = HasParts(transaction.database);
  VisitEndedSince(transaction, report.period.from.value_or(0), 0, [&](const FinishedJob& record) {
    if (report.period.to && record.end_time >= *report.period.to) return false;
    if (!record.part.empty() || !Matches(record.owner, request.match)) return true;
    const FinishedJob job = has_parts ? WithParts(transaction, record) : record;
    Totals totals;
    AddWholeJob(job, terms, totals);
    AddWholeJob(job, terms, report.total);
    writer.Add(job, totals);
    return out.good();
  });
  // Without its end, the output cannot pass for a whole report.
  if (transaction.database.status().ok()) writer.Finish();
  return report;
}

}  // namespace batchsight
