#pragma once

#include <atomic>
#include <vector>

#include "exporter/accounting/importer.h"
#include "exporter/config/live_options.h"
#include "exporter/pipeline/ledger_setup.h"
#include "exporter/polling/polled_source.h"

namespace batchsight {

// Usage: it accrues while jobs run, and is settled from the scheduler's accounting.
class AccountingStage {
 public:
  // Opens nothing. The referents outlive this.
  AccountingStage(const Config& config, const LiveOptions& live, Purpose purpose,
                  Scheduler& scheduler, const Ledger& ledger, LedgerWriter& writer,
                  Importer::OnRecord on_record, const Clock& clock);

  // On the thread of the `accounting` source. Poll goes on for as long as the purpose allows.
  absl::StatusOr<PollResult> Poll();
  absl::StatusOr<PollResult> Import(const Importer::GoOn& go_on);

  // On the thread that writes the ledger.
  UsageRecorder& recorder() { return recorder_; }
  void Accrue(Transaction& transaction, const std::vector<Job>& jobs, double steady);

  // The rest is thread-safe.
  void NoteAccrued() { awaits_jobs_ = false; }
  void NoteListingFailed();
  // See Snapshot::usage_awaits_jobs.
  bool awaits_jobs() const { return awaits_jobs_; }
  void Cancel() { importer_.Cancel(); }

 private:
  void StoreSettings();

  const Config& config_;
  const LiveOptions& live_;
  const Purpose purpose_;
  const Ledger& ledger_;
  LedgerWriter& writer_;
  const AccountingOptions options_;
  UsageRecorder recorder_;
  Importer importer_;
  std::atomic<bool> awaits_jobs_;
};

}  // namespace batchsight
