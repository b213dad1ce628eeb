#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "exporter/usage/feed.h"
#include "exporter/usage/usage_book.h"

namespace batchsight {

// Moves records from the scheduler's accounting to the ledger: the `accounting` source.
class Importer {
 public:
  // Called after each batch with the part done, from 0 to 1. False ends the poll early.
  using GoOn = std::function<bool(double progress)>;

  // The referents outlive the importer.
  Importer(Accounting accounting, const FeedOptions& options, Ledger& ledger, UsageBook& book,
           const Clock& clock);

  // One AccountingSummary. An Aborted error holds its own remedy.
  absl::StatusOr<Reading> Poll(const GoOn& go_on);

  // Whether the latest poll found that the site keeps no accounting. Thread-safe.
  bool is_absent() const { return is_absent_; }

  // Ends a poll after its present batch. Thread-safe.
  void Cancel() { cancelled_ = true; }

 private:
  absl::StatusOr<Reading> Read(const GoOn& go_on);
  absl::Status Commit(const Batch& batch);

  std::unique_ptr<Feed> feed_;  // Null if the scheduler offers no accounting.
  Ledger& ledger_;
  UsageBook& book_;
  const Clock& clock_;
  int64_t epoch_ = 0;  // Of the feed's cursor.
  const bool has_needless_path_;
  std::atomic<bool> is_absent_ = false;
  std::atomic<bool> cancelled_ = false;
};

}  // namespace batchsight
