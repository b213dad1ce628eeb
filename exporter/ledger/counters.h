#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "exporter/ledger/counter_row.h"
#include "exporter/ledger/owners.h"

namespace batchsight {

struct CounterKey {
  std::string_view kind;
  OwnerId owner = kNobody;
  std::string_view details;  // The values of any other labels, joined by kDetailSeparator.
};

inline constexpr char kDetailSeparator = '\x1f';

enum class Arrival {
  kNews,      // A series that this begins shows 0 for a while, so that increase() sees it rise.
  kHistory,   // It shows at once.
  kBaseline,  // The series begins, but nothing is added.
};

// Counters that survive restarts. An amount may be negative, to correct an earlier one; the value
// shown then stands still until later amounts have made up for it.
class Counters {
 public:
  // The referents outlive this. `hold_seconds` is how long a new series shows 0.
  Counters(Database& database, const Owners& owners, double hold_seconds);
  ~Counters();

  // Amounts are stored by position, so add new ones at the end. An unknown one adds nothing.
  void Add(CounterKey key, std::span<const Amount> amounts, Arrival arrival = Arrival::kNews);

  // Keeps the values that this transaction ends with, which backfilled history must lead up to.
  void MarkFirstShown() { marks_first_shown_ = true; }
  std::vector<CounterRow> FirstShown() const;

  // For the ledger. Ends the holds that are due, and writes what has changed.
  void Save(double now);
  std::vector<CounterRow> Shown() const;

 private:
  struct Table;

  Database& database_;
  const Owners& owners_;
  const double hold_seconds_;
  std::unique_ptr<Table> table_;
  bool marks_first_shown_ = false;
};

}  // namespace batchsight
