#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "exporter/report/report.h"
#include "exporter/tracking/exceptions.h"

namespace batchsight {

// One HTML file that needs no script and no network. Without `request.from`, it has the last twelve
// months of the records. Its memory grows with owners and months, and not with jobs.
absl::StatusOr<std::string> MakeHtmlReport(const ReadTransaction& transaction,
                                           ReportRequest request, const Terms& terms,
                                           const ExceptionRules& rules,
                                           const ShowProgress& show_progress);

// Rounded down, so that 100% is all of it.
std::string CoveredPercent(double ratio);
// "1 to 7 March 2026", with the time of day only where it is asked for and not midnight.
std::string PeriodInWords(double from, double to, absl::TimeZone zone, bool with_times);
// "queue gpu, user alice", as `labels` shows them. Empty if no field is set.
std::string OwnerInWords(const Owner& owner, const LabelPolicy& labels);

}  // namespace batchsight
