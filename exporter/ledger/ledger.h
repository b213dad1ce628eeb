#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "exporter/ledger/counters.h"
#include "exporter/ledger/database.h"
#include "exporter/ledger/owners.h"
#include "scrapers/io/clock.h"
#include "scrapers/io/files.h"
#include "scrapers/source/source.h"

namespace batchsight {

struct LedgerOptions {
  std::filesystem::path directory;  // Empty for a temporary ledger.
  std::string scheduler;            // A ledger of another one is refused. Empty accepts any.
  OwnerBudget owners;
  double hold_seconds = 0;  // How long a new counter shows 0.
  bool read_only = false;   // Takes no lock, and so works beside a running exporter.
};

struct Transaction {
  Database& database;
  Owners& owners;
  Counters& counters;
  double now;  // Unix seconds.
  // Changes after a transaction has failed. Whoever keeps a copy of a table must then load it
  // again.
  int64_t epoch;
};

// What batchsight remembers, in SQLite. It opens on first use, and again after any failure, so it
// recovers when a disk has room again or another process lets go. Thread-safe.
class Ledger {
 public:
  // `clock` outlives the ledger.
  Ledger(LedgerOptions options, const Clock& clock);
  ~Ledger();

  // Commits all that `work` does to tables and counters, or none of it. Errors name the file and
  // the remedy. `work` is not called if the ledger cannot be opened.
  absl::Status Transact(const std::function<void(Transaction&)>& work);

  // The CounterRow records as last committed; null before the first transaction.
  std::shared_ptr<const Reading> CommittedCounters() const;
  // Says that a damaged ledger was set aside, if one was.
  std::string Notice() const;

  bool is_temporary() const { return options_.directory.empty(); }
  std::filesystem::path file() const { return options_.directory / "ledger.db"; }

 private:
  struct Contents;

  absl::Status Attempt(const std::function<void(Transaction&)>& work);
  absl::Status Lock();
  absl::Status Open();
  absl::Status SetAside(const absl::Status& damage);
  absl::Status Explain(const absl::Status& status) const;

  const LedgerOptions options_;
  const Clock& clock_;
  std::mutex turnstile_;  // Keeps an import from taking `working_` again ahead of those who wait.
  std::mutex working_;
  Descriptor lock_;                     // Guarded by `working_`.
  std::unique_ptr<Contents> contents_;  // Guarded by `working_`.
  int64_t epoch_ = 0;                   // Guarded by `working_`.
  mutable std::mutex mutex_;
  std::shared_ptr<const Reading> committed_;  // Guarded by `mutex_`.
  std::string notice_;                        // Guarded by `mutex_`.
};

}  // namespace batchsight
