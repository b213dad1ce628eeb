#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <vector>

#include "exporter/ledger/ledger.h"
#include "exporter/usage/summary.h"

namespace batchsight {

// Turns finished and running jobs into the ledger's records and counters. All of its state is
// touched only within transactions, which the ledger runs one at a time.
class UsageBook {
 public:
  // Called once for each attempt, in the transaction that stores it; never for a `part`. Pass
  // `arrival` on to Counters::Add.
  using FinishedHook = std::function<void(Transaction&, const FinishedJob&, Arrival arrival)>;

  // `options` outlives the book. `history` says how what is there at first sight counts.
  UsageBook(const AccountingOptions& options, absl::TimeZone zone, Arrival history);
  ~UsageBook();

  void OnFinished(FinishedHook hook) { hooks_.push_back(std::move(hook)); }

  // Repeats are dropped.
  void AddFinished(Transaction& transaction, const std::vector<FinishedJob>& jobs);
  void AddRunning(Transaction& transaction, const std::vector<Job>& jobs);
  // Call when a poll of jobs fails: the usage counters may then be shown without running jobs.
  // Thread-safe, and needs no transaction.
  void NoteListingFailed() { has_listing_failed_ = true; }
  // Call whenever the accounting has been read to its end. It also applies the retention.
  void NoteCaughtUp(Transaction& transaction);

  AccountingSummary Summarize(Transaction& transaction);

 private:
  struct State;

  State& StateOf(Transaction& transaction);
  void Count(Transaction& transaction, const FinishedJob& job, OwnerId owner);
  std::vector<FinishedJob> Recent(Transaction& transaction);

  const AccountingOptions& options_;
  const absl::TimeZone zone_;
  const Arrival history_;
  std::vector<FinishedHook> hooks_;
  std::unique_ptr<State> state_;
  std::atomic<bool> has_listing_failed_ = false;
};

// When the ledger's first import ended; unknown until it has.
Instant ImportedAt(Database& database);
// Whether any record is a `part`.
bool HasParts(Database& database);

}  // namespace batchsight
