#pragma once

#include <string_view>
#include <vector>

#include "exporter/ledger/counter_row.h"
#include "exporter/metrics/table.h"

namespace batchsight {

struct CounterHelp {
  std::string_view name;
  std::string_view help;
};

// The metrics over one kind of the ledger's counters.
class CounterTable : public TableSpec {
 public:
  enum class By { kOwner, kDetailsOnly };

  // `details` name the parts of CounterKey::details, and `counters` the amounts, in their order.
  CounterTable(std::string_view kind, std::vector<LabelSpec> details, By by,
               const std::vector<CounterHelp>& counters);
  // A histogram by queue.
  CounterTable(std::string_view kind, std::span<const double> upper_bounds, CounterHelp histogram);

  std::string_view kind() const { return kind_; }
  void Add(const CounterRow& row, SeriesSet& series) const;
  // Writes those of `rows` that are of this kind, and then `zeros`.
  void Write(const std::vector<CounterRow>& rows, Page& page,
             const std::vector<CounterRow>& zeros = {}) const;

 private:
  std::string_view kind_;
  By by_;
};

// The tables that accounting fills.
std::vector<const CounterTable*> AccountingTables();

}  // namespace batchsight
