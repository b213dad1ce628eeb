#include "exporter/report/report.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <utility>

#include "exporter/accounting/accrual_store.h"
#include "exporter/accounting/job_store.h"
#include "exporter/accounting/usage_pieces.h"
#include "exporter/accounting/usage_recorder.h"
#include "exporter/tracking/charges.h"

namespace batchsight {
namespace {

void AddFinished(const FinishedJob& job, double share, bool ends_here, Totals& totals) {
  FinishedAmounts amounts = FinishedAmountsOf(job);
  const Amount wait = std::exchange(amounts[kWaitSeconds], std::nullopt);
  AddTo(totals.finished, amounts, share);
  if (amounts[kEnergyJoules]) totals.meters |= EnergyOf(job).meters;
  if (!ends_here || !job.part.empty()) return;
  totals.jobs.at(static_cast<size_t>(job.outcome)) += static_cast<double>(job.tasks);
  if (!wait) return;
  totals.finished[kWaitSeconds] = totals.finished[kWaitSeconds].value_or(0) + *wait;
  ++totals.started_jobs;
  totals.started_run_seconds += amounts[kRunSeconds].value_or(0);
}

// The row of a running job does not name its meters.
unsigned MetersEverRead(const ReadTransaction& transaction) {
  unsigned meters = 0;
  for (const CounterRow& row : LoadShownCounters(transaction.database, transaction.owners)) {
    if (row.kind != kMeteredEnergyCounter) continue;
    meters |= 1U << (std::ranges::find(kMeterNames, row.details.front()) - kMeterNames.begin());
  }
  return meters;
}

// Finds the rows that a run falls in.
class Sorter {
 public:
  using Add = std::function<void(double share, bool ends_here, Totals&)>;

  Sorter(const ReportRequest& request, const LabelPolicy& labels, Report& report)
      : request_(request),
        labels_(labels),
        report_(report),
        calendar_(std::ranges::find_if(
                      request.by,
                      [](const std::string& name) { return name == kByDay || name == kByMonth; }) -
                  request.by.begin()) {}

  void Spread(OwnerId id, const Owner& owner, double start, double end, const Add& add) {
    if (!Matches(owner, request_.match)) return;
    const double last = report_.period.to.value_or(0);
    for (double from = std::max(start, report_.period.from.value_or(0));
         from <= end && from < last;) {
      const auto [name, next] = PieceAt(from);
      const double to = std::min(next, last);
      const double share = ShareWithin(start, end, from, to);
      if (share > 0 || end < to) {
        std::vector<std::string>& key = KeyOf(id, owner);
        if (calendar_ < key.size()) key[calendar_] = name;
        add(share, end < to, report_.rows[key]);
        add(share, end < to, report_.total);
      }
      from = to;
    }
  }

 private:
  // The name of the day or month that holds `time`, and its end.
  std::pair<std::string, double> PieceAt(double time) const {
    if (calendar_ == request_.by.size()) return {"", HUGE_VAL};
    const absl::CivilDay day = absl::ToCivilDay(TimeOf(time), request_.zone);
    const auto piece = [&](auto unit) {
      // Where clocks go back over midnight, a day comes twice.
      const double end = StartOf(unit + 1, request_.zone);
      return std::pair(absl::FormatCivilTime(unit), end > time ? end : std::floor(time) + 1);
    };
    return request_.by[calendar_] == kByDay ? piece(day) : piece(absl::CivilMonth(day));
  }

  std::vector<std::string>& KeyOf(OwnerId id, const Owner& owner) {
    const auto [entry, is_new] = keys_.try_emplace(id, request_.by.size());
    for (size_t i = 0; is_new && i < request_.by.size(); ++i) {
      if (const OwnerField* field = OwnerFieldNamed(request_.by[i]))
        entry->second[i] = labels_.Shown(field->label, owner.*field->member);
    }
    return entry->second;
  }

  const ReportRequest& request_;
  const LabelPolicy& labels_;
  Report& report_;
  const size_t calendar_;  // Its place in `by`, or the end.
  std::unordered_map<OwnerId, std::vector<std::string>> keys_;
};

}  // namespace

void Totals::Add(const Totals& other) {
  for (size_t i = 0; i < jobs.size(); ++i) jobs[i] += other.jobs[i];
  AddTo(usage, other.usage);
  AddTo(finished, other.finished);
  started_jobs += other.started_jobs;
  started_run_seconds += other.started_run_seconds;
  meters |= other.meters;
  if (other.usage[kEnergy]) energy_factors = other.energy_factors;
}

Report EmptyReport(const ReadTransaction& transaction, const ReportRequest& request,
                   const Terms& terms) {
  Report report{request.by, request.zone, {request.from, request.to}};
  report.terms = terms;
  const Span span = SpanOf(transaction);
  Span& period = report.period;
  if (!period.from) period.from = EarliestStart(transaction);
  if (!period.to) {
    const Instant last = std::max(span.to, NewestEnd(transaction.database));
    period.to = std::floor(last.value_or(transaction.now)) + 1;
  }
  if (!period.from || *period.from >= *period.to) {
    period = {request.from, request.to};
    return report;
  }
  report.coverage = CoverageOf(transaction, *period.from, *period.to, request.zone);
  return report;
}

void AddWholeJob(const FinishedJob& job, const Terms& terms, Totals& totals) {
  totals.energy_factors = terms.energy;
  for (const UsagePiece& piece : PiecesOf(job, terms.rates)) AddTo(totals.usage, piece.usage);
  AddFinished(job, 1, true, totals);
}

Report MakeReport(const ReadTransaction& transaction, const ReportRequest& request,
                  const Terms& terms, const ShowProgress& show_progress,
                  const VisitEnded& visit_ended) {
  Report report = EmptyReport(transaction, request, terms);
  if (!report.period.from || !report.period.to) return report;
  const double from = *report.period.from;
  const Span span = SpanOf(transaction);
  const bool has_parts = HasParts(transaction.database);
  Sorter sorter(request, terms.labels, report);
  ForEachEndedSince(transaction, from, [&](const FinishedJob& job, OwnerId owner) {
    show_progress(Ratio(job.end_time - from, span.to.value_or(0) - from).value_or(1));
    const Amount of_parts =
        has_parts && job.part.empty() ? PartCpuSeconds(transaction, job) : Amount();
    for (const UsagePiece& piece : PiecesOf(job, terms.rates, of_parts)) {
      sorter.Spread(owner, job.owner, piece.start, piece.end,
                    [&](double share, bool ends_here, Totals& totals) {
                      AddTo(totals.usage, piece.usage, share);
                      AddFinished(job, share * piece.share, ends_here && piece.end == job.end_time,
                                  totals);
                    });
    }
    if (!visit_ended || !job.part.empty() || job.end_time >= *report.period.to ||
        !Matches(job.owner, request.match)) {
      return;
    }
    if (of_parts) return visit_ended(WithParts(transaction, job), owner);
    visit_ended(job, owner);
  });
  bool has_running_energy = false;
  const bool reprices = terms.rates_from == Terms::Source::kConfiguration;
  ForEachAccrual(transaction, from, [&](std::string_view, const Accrual& running) {
    const Owner& owner = *transaction.owners.Get(running.owner);
    for (const UsagePiece& piece : PiecesOf(running, owner.queue, terms.rates, reprices)) {
      sorter.Spread(
          running.owner, owner, piece.start, piece.end,
          [&](double share, bool, Totals& totals) { AddTo(totals.usage, piece.usage, share); });
    }
    has_running_energy |= running.usage[kEnergy].has_value();
  });
  if (has_running_energy) report.total.meters |= MetersEverRead(transaction);
  report.total.energy_factors = terms.energy;
  for (auto& [key, totals] : report.rows) totals.energy_factors = terms.energy;
  return report;
}

}  // namespace batchsight
