#include "exporter/pipeline/accounting_stage.h"

#include <algorithm>
#include <utility>

#include "exporter/accounting/settings_store.h"
#include "exporter/polling/source_monitor.h"
#include "scrapers/text/status_macros.h"

namespace batchsight {
namespace {

// In `serve`, a poll that is catching up ends in time to publish its progress.
constexpr double kPartOfInterval = 0.8;
constexpr double kShortestCatchUp = 5;

Accounting FindAccounting(const Config& config, Scheduler& scheduler) {
  Accounting accounting = scheduler.FindAccounting();
  // A recording holds no files, and this host's are not the recorded cluster's.
  if (auto* files = std::get_if<AccountingFiles>(&accounting);
      files != nullptr && !config.replay_directory.empty()) {
    files->path.clear();
  }
  return accounting;
}

}  // namespace

AccountingStage::AccountingStage(const Config& config, const LiveOptions& live, Purpose purpose,
                                 Scheduler& scheduler, const Ledger& ledger, LedgerWriter& writer,
                                 Importer::OnRecord on_record, const Clock& clock)
    : config_(config),
      live_(live),
      purpose_(purpose),
      ledger_(ledger),
      writer_(writer),
      options_(AccountingOptionsOf(config, purpose)),
      recorder_(options_, clock.Zone(), StartOfHistory(config, purpose)),
      importer_(FindAccounting(config, scheduler), FeedOptionsOf(config, purpose), writer,
                recorder_, std::move(on_record), clock),
      awaits_jobs_(!config.poll.disabled.contains("jobs")) {}

absl::StatusOr<PollResult> AccountingStage::Poll() {
  const double deadline =
      SteadySeconds() + std::max(kShortestCatchUp, kPartOfInterval * config_.poll.interval);
  return Import([&](double) { return purpose_ != Purpose::kServe || SteadySeconds() < deadline; });
}

void AccountingStage::StoreSettings() {
  if (ledger_.is_temporary()) return;
  const std::shared_ptr<const MetricsOptions> metrics = live_.Get();
  const auto store = [&](Transaction& transaction) {
    if (!KeepsStoredSettings(config_, purpose_, "energy"))
      StoreEnergyFactors(transaction.database, metrics->energy.factors);
    if (KeepsStoredSettings(config_, purpose_, "labels") && LoadLabelSettings(transaction.database))
      return;
    StoreLabelSettings(transaction.database, metrics->labels, metrics->max_owners);
  };
  writer_.Commit(store).IgnoreError();  // The importer meets the same failure, and reports it.
}

absl::StatusOr<PollResult> AccountingStage::Import(const Importer::GoOn& go_on) {
  StoreSettings();
  ASSIGN_OR_RETURN(Importer::Result result, importer_.Poll(go_on));
  result.summary.is_temporary = ledger_.is_temporary();
  const bool has_skipped = result.skipped > 0;
  if (std::string notice = ledger_.Notice(); !notice.empty() && !has_skipped)
    result.warning = std::move(notice);
  return PollResult{
      {.accounting = std::make_shared<const AccountingSummary>(std::move(result.summary))},
      result.skipped,
      std::move(result.warning)};
}

void AccountingStage::Accrue(Transaction& transaction, const std::vector<Job>& jobs,
                             double steady) {
  // Nothing would ever settle it.
  if (config_.poll.disabled.contains("accounting") || importer_.is_absent()) return;
  recorder_.AddRunning(transaction, jobs, steady);
}

void AccountingStage::NoteListingFailed() {
  recorder_.NoteListingFailed();
  awaits_jobs_ = false;
}

}  // namespace batchsight
