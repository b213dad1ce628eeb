#include "exporter/app/history.h"

#include <fmt/format.h>
#include <re2/re2.h>
#include <spdlog/spdlog.h>

#include <iostream>

#include "exporter/app/flags.h"
#include "exporter/app/ledger_access.h"
#include "exporter/app/progress_line.h"
#include "exporter/app/report_flags.h"
#include "exporter/html_report/html_report.h"
#include "exporter/ledger/ledger_file.h"
#include "exporter/report/backfill.h"
#include "exporter/report/formats.h"
#include "exporter/report/job_report.h"
#include "scrapers/text/status_macros.h"
#include "scrapers/text/strings.h"

namespace batchsight {
namespace {

absl::Status UseLedgerAlone(const Config& config, const UseHistory& use) {
  if (!config.accounting.path.empty())
    spdlog::warn("reading the ledger in {}, not --accounting.path", config.accounting.storage_path);
  return UseKeptLedger(config, use);
}

// Of any report but that by job, which is written as it is read.
absl::StatusOr<std::string> ReportText(const ReadTransaction& transaction, const Config& config,
                                       const ReportFlags& flags, TimeUnit unit, Terms terms) {
  std::optional<ProgressLine> progress(std::in_place, "Adding up");
  const ShowProgress show = [&](double part) { progress->Show(part); };
  if (flags.format == "html") {
    if (terms.cluster.empty()) terms.cluster = config.cluster;
    return MakeHtmlReport(transaction, flags.request, terms, config.metrics.exceptions, show);
  }
  const Report report = MakeReport(transaction, flags.request, terms, show);
  progress.reset();
  if (flags.format != "csv") return flags.format == "json" ? AsJson(report) : AsTable(report);
  if (transaction.database.status().ok()) std::cerr << CoverageNote(report);
  return AsCsv(report, unit);
}

absl::Status PrintReport(Config config, ReportFlags flags, const std::string& time_unit) {
  ReportRequest& request = flags.request;
  const std::string& format = flags.format;
  RETURN_IF_ERROR(CheckPeriod(request.from, request.to));
  ASSIGN_OR_RETURN(const GivenTerms given, GivenTermsOf(config, flags));
  if (request.by.empty()) request.by = {"group"};
  const bool is_by_job = std::ranges::count(request.by, kByJob) > 0;
  if (is_by_job && format == "html")
    return absl::InvalidArgumentError("--format html excludes --by job");
  if (!time_unit.empty() && format != "csv")
    return absl::InvalidArgumentError("--time-unit needs --format csv");
  const TimeUnit unit = time_unit == "hours" ? TimeUnit::kHours : TimeUnit::kSeconds;
  const auto print = [&](const ReadTransaction& transaction) {
    const Terms terms = TermsOf(transaction.database, given);
    if (is_by_job) {
      const Report report = WriteJobReport(transaction, request, terms, format, unit, std::cout);
      RETURN_IF_ERROR(transaction.database.status());
      if (format == "csv") std::cerr << CoverageNote(report);
      return Flushed();
    }
    const absl::StatusOr<std::string> text = ReportText(transaction, config, flags, unit, terms);
    RETURN_IF_ERROR(transaction.database.status());
    RETURN_IF_ERROR(text.status());
    std::cout << *text;
    return Flushed();
  };
  if (HasLedger(config)) return UseLedgerAlone(config, print);
  if (!config.accounting.storage_path.empty() && config.accounting.path.empty()) {
    return absl::FailedPreconditionError(
        fmt::format("there is no ledger in {}; leave out --storage.path to read the accounting",
                    config.accounting.storage_path));
  }
  if (request.from) ReachBackTo(*request.from, config);
  ASSIGN_OR_RETURN(const auto cluster, Cluster::Open(config, Purpose::kHistory));
  return ImportAndUse(*cluster, print);
}

absl::Status PrintBackfill(const Config& config, BackfillRequest request) {
  RETURN_IF_ERROR(CheckPeriod(request.from, request.to));
  if (request.step < 1) return absl::InvalidArgumentError("--step must be at least 1s");
  const auto print = [&](const ReadTransaction& transaction) {
    ProgressLine progress("Writing");
    RETURN_IF_ERROR(WriteBackfill(
        transaction, request, TermsOf(transaction.database, GivenIn(config, false)),
        [&](double part) { progress.Show(part); }, std::cout));
    return Flushed();
  };
  std::string& name = request.labels["cluster"] = config.cluster;
  const bool has_ledger = HasLedger(config);
  if (has_ledger && name.empty()) {
    RETURN_IF_ERROR(UseKeptLedger(config, [&](const ReadTransaction& transaction) {
      name = StoredCluster(transaction.database);
      return absl::OkStatus();
    }));
  }
  if (has_ledger && !name.empty()) return UseLedgerAlone(config, print);
  // What is read goes into the ledger that `serve` will count on from.
  const bool makes_ledger = !has_ledger && !config.accounting.storage_path.empty();
  ASSIGN_OR_RETURN(const auto cluster,
                   Cluster::Open(config, makes_ledger ? Purpose::kOnce : Purpose::kHistory));
  name = cluster->pipeline().name().Settled();
  return has_ledger ? UseLedgerAlone(config, print) : ImportAndUse(*cluster, print);
}

absl::Status SetLabels(const std::string& text, std::map<std::string, std::string>& labels) {
  for (const std::string_view pair : Words(text, ",")) {
    std::string name;
    std::string value;
    if (!RE2::FullMatch(std::string(Trim(pair)), "([a-zA-Z][a-zA-Z0-9_]*)=(.+)", &name, &value))
      return absl::InvalidArgumentError(fmt::format("\"{}\" is not NAME=VALUE", pair));
    if (OwnerFieldNamed(name) != nullptr || name == "cluster" || name == "outcome" || name == "le")
      return absl::InvalidArgumentError(fmt::format("the series have their own {} label", name));
    labels[name] = value;
  }
  return absl::OkStatus();
}

void AddReport(Program& program, Config& config) {
  const auto flags = std::make_shared<ReportFlags>();
  const auto time_unit = std::make_shared<std::string>();
  CLI::App& command = AddSubcommand(
      program, "report", "Print exact usage for a period", config,
      [=](const Config& read) { return ExitCodeOf(PrintReport(read, *flags, *time_unit)); });
  AddReportFlags(command, {"table", "csv", "json", "html"}, *flags, config);
  AddChoiceFlag(command, "--time-unit", {"seconds", "hours"}, *time_unit,
                "The unit of the times in CSV (default: seconds)");
}

void AddBackfill(Program& program, Config& config) {
  const auto request = std::make_shared<BackfillRequest>();
  CLI::App& command =
      AddSubcommand(program, "backfill", "Print past usage as OpenMetrics, for promtool", config,
                    [=](const Config& read) { return ExitCodeOf(PrintBackfill(read, *request)); });
  AddDateFlag(command, "--from", request->from,
              "Start of the period, in local time (default: the first record)");
  AddDateFlag(command, "--to", request->to,
              "End of the period, in local time (default: when the live counters began)");
  AddSecondsFlag(command, "--step", request->step, "Time between samples");
  AddCustomFlag(command, "--labels", "NAME=VALUE,...", "",
                "The labels that Prometheus adds to the live series: job and instance",
                [=](const std::string& text) { return SetLabels(text, request->labels); });
  AddCountFlag(command, "--metrics.max-owners", config.metrics.max_owners,
               "Series limit for owners, as in 'batchsight serve'");
  AddLedgerFlags(command, config);
  AddSchedulerFlags(command, config);
}

}  // namespace

void AddHistorySubcommands(Program& program, Config& config) {
  AddReport(program, config);
  AddBackfill(program, config);
}

}  // namespace batchsight
