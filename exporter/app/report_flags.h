#pragma once

#include <string>
#include <vector>

#include "exporter/app/flags.h"
#include "exporter/report/report.h"
#include "scrapers/io/clock.h"

// What `report` and `digest` have in common.
namespace batchsight {

struct ReportFlags {
  ReportRequest request{.zone = SystemClock().Zone()};
  std::string format = "table";
  bool reprices = false;
};

// With those of the ledger and the scheduler.
void AddReportFlags(CLI::App& command, const std::vector<std::string>& formats, ReportFlags& flags,
                    Config& config);

GivenTerms GivenIn(const Config& config, bool reprices);
// Fails if --reprice has no rates to apply.
absl::StatusOr<GivenTerms> GivenTermsOf(const Config& config, const ReportFlags& flags);

// Makes a first import ask for every job that ran since `from`.
void ReachBackTo(double from, Config& config);

}  // namespace batchsight
