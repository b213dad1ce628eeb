#include "exporter/app/report_flags.h"

#include <fmt/format.h>

#include "exporter/app/ledger_access.h"
#include "scrapers/text/strings.h"

namespace batchsight {
namespace {

absl::Status SetColumns(const std::string& text, std::vector<std::string>& by) {
  const auto is_no_label = [](std::string_view name) {
    return name == kByDay || name == kByMonth || name == kByJob;
  };
  for (const std::string_view word : Words(text, ", ")) {
    const std::string name = Lower(word);
    if (OwnerFieldNamed(name) == nullptr && !is_no_label(name)) {
      std::string names;
      for (const OwnerField& field : kOwnerFields) names += fmt::format("{}, ", field.label);
      return absl::InvalidArgumentError(
          fmt::format("\"{}\" is none of {}day, month and job", word, names));
    }
    if (std::ranges::count(by, name) == 0) by.push_back(name);
  }
  return std::ranges::count_if(by, is_no_label) > 1
             ? absl::InvalidArgumentError("give only one of day, month and job")
             : absl::OkStatus();
}

}  // namespace

void AddReportFlags(CLI::App& command, const std::vector<std::string>& formats, ReportFlags& flags,
                    Config& config) {
  ReportRequest* request = &flags.request;
  AddCustomFlag(command, "--by", "LABEL,...", "group",
                "Group the rows by owner labels, and by day, month or job",
                [=](const std::string& text) { return SetColumns(text, request->by); });
  AddDateFlag(command, "--from", request->from,
              "Start of the period, in local time (default: the first record)");
  AddDateFlag(command, "--to", request->to,
              "End of the period, not included (default: after the last record)");
  AddChoiceFlag(command, "--format", formats, flags.format, "The format of the report");
  command.add_flag("--reprice", flags.reprices,
                   "Apply the rates in --config.file to the whole period, instead of the rates "
                   "that applied at the time");
  for (const OwnerField& field : kOwnerFields) {
    AddTextFlag(command, fmt::format("--{}", field.label), "NAME", request->match.*field.member,
                "Count only the jobs with this value of the label");
  }
  AddLedgerFlags(command, config);
  AddSchedulerFlags(command, config);
}

GivenTerms GivenIn(const Config& config, bool reprices) {
  GivenTerms given{.reprices = reprices};
  if (config.file_keys.contains("billing")) given.billing = config.accounting.billing;
  if (config.file_keys.contains("labels")) given.labels = config.metrics.labels;
  if (config.file_keys.contains("energy")) given.energy = config.metrics.energy.factors;
  return given;
}

absl::StatusOr<GivenTerms> GivenTermsOf(const Config& config, const ReportFlags& flags) {
  GivenTerms given = GivenIn(config, flags.reprices || !HasLedger(config));
  if (flags.reprices && !given.billing)
    return absl::InvalidArgumentError("--reprice needs a --config.file with `billing`");
  return given;
}

// A job that ran in the period cannot have ended before it.
void ReachBackTo(double from, Config& config) {
  config.accounting.history = absl::ToDoubleSeconds(absl::Now() - TimeOf(from)) + kHour;
}

}  // namespace batchsight
