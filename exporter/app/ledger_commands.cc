#include "exporter/app/ledger_commands.h"

#include <fmt/format.h>

#include <chrono>
#include <cmath>
#include <iostream>
#include <thread>
#include <utility>

#include "exporter/accounting/cursor_store.h"
#include "exporter/accounting/settings_store.h"
#include "exporter/app/flags.h"
#include "exporter/app/ledger_access.h"
#include "exporter/app/progress_line.h"
#include "exporter/app/subcommands.h"
#include "exporter/ledger/ledger_file.h"
#include "exporter/ledger/schema.h"
#include "exporter/report/comparison.h"
#include "scrapers/text/status_macros.h"

namespace batchsight {
namespace {

// A running `serve` waits while a batch is written, and gets its turn in the pause.
constexpr size_t kCorrectionsABatch = 5000;
constexpr std::chrono::milliseconds kPauseAfterBatch(150);

struct CompareFlags {
  Instant from;
  Instant to;
  bool repairs = false;
};

absl::Status RequireLedger(const Config& config) {
  if (config.accounting.storage_path.empty())
    return absl::InvalidArgumentError("give --storage.path, the directory of the ledger");
  if (HasLedger(config)) return absl::OkStatus();
  return absl::FailedPreconditionError("there is no ledger in " + config.accounting.storage_path);
}

// Takes the scheduler and the series' settings from the ledger, and limits the reading to the
// period.
absl::StatusOr<Period> PrepareToCompare(Config& config, const CompareFlags& flags) {
  RETURN_IF_ERROR(CheckPeriod(flags.from, flags.to));
  RETURN_IF_ERROR(RequireLedger(config));
  Period period;
  RETURN_IF_ERROR(UseKeptLedger(config, [&](const ReadTransaction& ledger) {
    period = PeriodToCompare(ledger, flags.from, flags.to);
    config.scheduler = RecallText(ledger.database, "scheduler");
    if (std::optional<LabelSettings> stored = LoadLabelSettings(ledger.database)) {
      config.metrics.labels = std::move(stored->policy);
      config.metrics.max_owners = stored->max_owners;
    }
    config.accounting.history = ledger.now - period.from + kHour;
    config.accounting.history_until = period.to + 1;
    return absl::OkStatus();
  }));
  if (period.length() <= 0)
    return absl::FailedPreconditionError("the ledger covers none of that period");
  return period;
}

// Writes corrections in batches, beside any `serve`.
class Repairer {
 public:
  Repairer(const Config& config, Cluster& cluster, Medium medium)
      : options_(config),
        pipeline_({config, options_, Purpose::kRepair, cluster.kind(), cluster.scheduler(),
                   cluster.clock(), config.cluster}),
        medium_(medium) {}

  void Add(Correction correction) {
    batch_.push_back(std::move(correction));
    if (batch_.size() >= kCorrectionsABatch && Flush().ok())
      std::this_thread::sleep_for(kPauseAfterBatch);
  }

  // Nothing is written after a failure.
  absl::Status Flush() {
    if (status_.ok() && !batch_.empty()) status_ = pipeline_.Repair(batch_, medium_);
    batch_.clear();
    return status_;
  }

 private:
  LiveOptions options_;
  Pipeline pipeline_;
  const Medium medium_;
  std::vector<Correction> batch_;
  absl::Status status_;
};

// `theirs` is a temporary ledger that has just been filled from the scheduler's accounting.
absl::StatusOr<Comparison> CompareWith(const ReadTransaction& theirs, const Config& config,
                                       Cluster& cluster, Period period, bool repairs) {
  std::optional<Repairer> repairer;
  if (repairs) repairer.emplace(config, cluster, MediumOf(theirs.database));
  const auto correct = [&](Correction correction) {
    // What is read after a failure is cut short, and would pass for a difference.
    if (repairer && theirs.database.status().ok()) repairer->Add(std::move(correction));
  };
  Comparison comparison;
  RETURN_IF_ERROR(UseKeptLedger(config, [&](const ReadTransaction& ours) {
    ProgressLine progress(repairs ? "Repairing" : "Comparing");
    comparison = Compare(ours, theirs, period, cluster.clock().Zone(), correct,
                         [&](double part) { progress.Show(part); });
    return theirs.database.status();
  }));
  if (repairer) RETURN_IF_ERROR(repairer->Flush());
  return comparison;
}

std::string Verdict(const Comparison& comparison, bool repairs) {
  if (comparison.differences() == 0) return "There is no difference.\n";
  std::string text;
  if (comparison.mendable() > 0)
    text = repairs ? "The ledger now has the scheduler's records.\n"
                   : "`batchsight ledger repair` takes the scheduler's records.\n";
  if (comparison.found[Comparison::kExtra].count > 0)
    text += "A record that only the ledger has is never deleted.\n";
  return text;
}

// Whether the two now agree.
absl::StatusOr<bool> VerifyOrRepair(Config config, const CompareFlags& flags) {
  ASSIGN_OR_RETURN(const Period period, PrepareToCompare(config, flags));
  ASSIGN_OR_RETURN(const auto cluster, Cluster::Open(config, Purpose::kHistory));
  if (config.accounting.path.empty()) {
    // This host's scheduler must be the one whose jobs the ledger holds.
    ClusterName& name = cluster->pipeline().name();
    name.Settle(false);
    config.cluster = name.Known();
    RETURN_IF_ERROR(UseKeptLedger(config, [](const ReadTransaction&) { return absl::OkStatus(); }));
  }
  bool agrees = false;
  RETURN_IF_ERROR(ImportAndUse(*cluster, [&](const ReadTransaction& theirs) -> absl::Status {
    ASSIGN_OR_RETURN(const Comparison comparison,
                     CompareWith(theirs, config, *cluster, period, flags.repairs));
    std::cout << AsText(comparison) << Verdict(comparison, flags.repairs);
    agrees = comparison.differences() == (flags.repairs ? comparison.mendable() : 0);
    if (const auto cursor = LoadQueryCursor(theirs.database); cursor && !cursor->unreadable.empty())
      return absl::UnavailableError("a part of the period could not be read, and was not compared");
    return Flushed();
  }));
  return agrees;
}

absl::Status RenameCluster(const Config& config, const std::string& name) {
  if (name.empty()) return absl::InvalidArgumentError("the name must not be empty");
  RETURN_IF_ERROR(RequireLedger(config));
  const SystemClock clock;
  // Only `serve` may end the holds of new series.
  Ledger ledger(
      {.directory = config.accounting.storage_path, .hold_seconds = HUGE_VAL, .is_guest = true},
      clock);
  RETURN_IF_ERROR(
      ledger.Transact([&](Transaction& transaction) { StoreCluster(transaction.database, name); }));
  std::cout << fmt::format("The ledger now holds the jobs of the cluster {}.\n", name);
  return Flushed();
}

void AddStorageFlag(CLI::App& command, Config& config) {
  AddTextFlag(command, "--storage.path", "DIR", config.accounting.storage_path,
              "The directory of the ledger");
}

void AddComparing(Program& program, CLI::App& group, const std::string& name,
                  const std::string& help, Config& config) {
  const auto flags = std::make_shared<CompareFlags>(CompareFlags{.repairs = name == "repair"});
  const auto run = [flags](const Config& read) {
    const absl::StatusOr<bool> agrees = VerifyOrRepair(read, *flags);
    if (!agrees.ok()) return CannotStart(agrees.status());
    return *agrees ? 0 : kExitFailure;
  };
  CLI::App& command = AddSubcommand(program, name, help, config, run, &group);
  AddDateFlag(command, "--from", flags->from,
              "Start of the period, in local time (default: where the ledger begins)");
  AddDateFlag(command, "--to", flags->to,
              "End of the period, not included (default: as far as the ledger has read)");
  AddStorageFlag(command, config);
  AddTextFlag(command, "--accounting.path", "PATH", config.accounting.path,
              "An accounting file, or a directory of them (default: the scheduler's own)");
  AddSchedulerFlags(command, config);
}

}  // namespace

void AddLedgerSubcommands(Program& program, Config& config) {
  CLI::App& group = *program.app.add_subcommand("ledger", "Verify, repair or rename the ledger")
                         ->require_subcommand(1);
  AddComparing(program, group, "verify", "Compare the ledger with the scheduler's accounting",
               config);
  AddComparing(program, group, "repair",
               "Replace each record that differs with the scheduler's version", config);

  const auto name = std::make_shared<std::string>();
  CLI::App& rename = AddSubcommand(
      program, "rename", "Change the name of the ledger's cluster", config,
      [name](const Config& read) { return ExitCodeOf(RenameCluster(read, *name)); }, &group);
  rename.add_option("name", *name, "The new name")->type_name("NAME")->required();
  AddStorageFlag(rename, config);
}

}  // namespace batchsight
