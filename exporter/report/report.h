#pragma once

#include <array>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "exporter/accounting/measures.h"
#include "exporter/report/coverage.h"
#include "exporter/report/terms.h"

namespace batchsight {

// Besides the OWNER labels, a report may have a row for each of these.
inline constexpr std::string_view kByDay = "day";
inline constexpr std::string_view kByMonth = "month";
inline constexpr std::string_view kByJob = "job";

// Called now and then with the part done, from 0 to 1.
using ShowProgress = std::function<void(double)>;

struct ReportRequest {
  std::vector<std::string> by;  // OWNER labels, and at most one of kByDay and kByMonth.
  Owner match;                  // A job counts if it has every field that is set here.
  Instant from;                 // Unknown for the first record.
  Instant to;                   // Not included. Unknown for the last record.
  absl::TimeZone zone;
};

// A job counts in the period in which it ends, and so does its wait. Its other amounts are shared
// out over the time that it ran.
struct Totals {
  void Add(const Totals& other);

  std::array<double, kOutcomes.size()> jobs{};  // By outcome.
  Usage usage;                                  // With running jobs.
  FinishedAmounts finished;
  double started_jobs = 0;  // Those with a known wait.
  double started_run_seconds = 0;
  unsigned meters = 0;  // See JobEnergy.
  EnergyFactors energy_factors;
};

struct Report {
  std::vector<std::string> by;
  absl::TimeZone zone;
  Span period;  // Unknown if none was asked for and there are no records.
  Coverage coverage;
  std::map<std::vector<std::string>, Totals> rows;  // By the values of `by`, as they may be shown.
  Totals total;
  Terms terms;
};

// A report with its period and coverage, and no rows.
Report EmptyReport(const ReadTransaction& transaction, const ReportRequest& request,
                   const Terms& terms);
// Adds the whole of one attempt, whose CPU time includes that of its parts.
void AddWholeJob(const FinishedJob& job, const Terms& terms, Totals& totals);

// Gets a matching attempt that ended in the period, with the CPU time of its parts.
using VisitEnded = std::function<void(const FinishedJob& job, OwnerId owner)>;

Report MakeReport(const ReadTransaction& transaction, const ReportRequest& request,
                  const Terms& terms, const ShowProgress& show_progress,
                  const VisitEnded& visit_ended = {});

}  // namespace batchsight
