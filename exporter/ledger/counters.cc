#include "exporter/ledger/counters.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <iterator>
#include <string>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "exporter/ledger/schema.h"
#include "fmt/format.h"
#include "scrapers/text/strings.h"
#include "scrapers/text/values.h"

namespace batchsight {
namespace {

struct Cell {
  Amount sum;
  double peak = 0;  // The greatest `sum` that has been committed, which is what is shown.
  bool held = false;
  Instant held_since;  // Not stored: a hold starts again with the process.
};

struct Row {
  std::string kind;
  OwnerId owner;
  std::string details;
  std::vector<Cell> cells;
  bool changed = false;
};

// Each cell is "-" if unknown, or else [*]SUM[/PEAK], with a star while it is held.
std::string Encode(const std::vector<Cell>& cells) {
  std::string text;
  for (const Cell& cell : cells) {
    if (!text.empty()) text += ' ';
    if (cell.held) text += '*';
    if (cell.sum) {
      fmt::format_to(std::back_inserter(text), "{}", *cell.sum);
      if (cell.peak != *cell.sum) fmt::format_to(std::back_inserter(text), "/{}", cell.peak);
    } else {
      text += '-';
    }
  }
  return text;
}

std::vector<Cell> Decode(std::string_view text) {
  std::vector<Cell> cells;
  for (std::string_view word : Words(text)) {
    const bool held = word.starts_with('*');
    const std::vector<std::string_view> numbers = Split(word.substr(held ? 1 : 0), '/');
    cells.push_back({ParseNumber(numbers.front()), ParseNumber(numbers.back()).value_or(0), held});
  }
  return cells;
}

CounterRow AsShown(const Row& row, const Owners& owners) {
  CounterRow shown{row.kind, owners.Get(row.owner)};
  for (const std::string_view detail : Split(row.details, kDetailSeparator))
    shown.details.emplace_back(detail);
  shown.values.reserve(row.cells.size());
  for (const Cell& cell : row.cells)
    shown.values.push_back(cell.sum ? Amount(cell.held ? 0 : cell.peak) : std::nullopt);
  return shown;
}

std::vector<CounterRow> AllAsShown(Database& database, bool are_first, const Owners& owners) {
  const auto query = [](std::string_view cells) {
    return fmt::format(
        "SELECT kind, owner, detail, {} FROM (SELECT * FROM counters WHERE NOT ?1 "
        "UNION ALL SELECT * FROM first_counters WHERE ?1)",
        cells);
  };
  static const std::string kPresent = query("cells");
  static const std::string kEarlier = query(Format3Cells());
  Rows rows =
      database.Query((FormatOf(database) < 3 ? kEarlier : kPresent).c_str(), are_first ? 1 : 0);
  std::vector<CounterRow> shown;
  while (rows.Next()) {
    shown.push_back(AsShown({std::string(rows.Text(0)), rows.Integer(1), std::string(rows.Text(2)),
                             Decode(rows.Text(3))},
                            owners));
  }
  return shown;
}

}  // namespace

struct Counters::Table {
  Row& Find(const CounterKey& key) {
    const auto known = index.find(std::tuple(key.kind, key.owner, key.details));
    if (known != index.end()) return *known->second;
    Row& row = rows.emplace_back(Row{std::string(key.kind), key.owner, std::string(key.details)});
    index[{row.kind, row.owner, row.details}] = &row;
    return row;
  }

  std::deque<Row> rows;
  absl::flat_hash_map<std::tuple<std::string_view, OwnerId, std::string_view>, Row*> index;
};

Counters::Counters(Database& database, const Owners& owners, double hold_seconds)
    : database_(database),
      owners_(owners),
      hold_seconds_(hold_seconds),
      table_(std::make_unique<Table>()) {
  Rows rows = database.Query("SELECT kind, owner, detail, cells FROM counters");
  while (rows.Next())
    table_->Find({rows.Text(0), rows.Integer(1), rows.Text(2)}).cells = Decode(rows.Text(3));
}

Counters::~Counters() = default;

void Counters::Add(CounterKey key, std::span<const Amount> amounts, CounterStart counter_start,
                   double sign) {
  key.owner = owners_.CountedAs(key.owner);
  Row& row = table_->Find(key);
  if (row.cells.size() < amounts.size()) row.cells.resize(amounts.size());
  for (size_t i = 0; i < amounts.size(); ++i) {
    const Amount amount = amounts[i];
    if (!amount) continue;
    Cell& cell = row.cells[i];
    const double sum =
        cell.sum.value_or(0) + (counter_start == CounterStart::kWithoutAmount ? 0 : sign * *amount);
    if (sum == cell.sum || !std::isfinite(sum)) continue;
    if (!cell.sum) cell.held = counter_start == CounterStart::kFromZero;
    cell.sum = sum;
    // Format 1 believed an overflow. Taking that back resets the counter, which else would never
    // move.
    if (sign < 0 && *amount > 0x1p53 && sum < *amount * 1e-9)
      cell.sum = cell.peak = std::max(0.0, sum);
    row.changed = true;
  }
}

bool Counters::Save(double now) {
  bool has_changed = false;
  for (Row& row : table_->rows) {
    for (Cell& cell : row.cells) {
      cell.peak = std::max(cell.peak, cell.sum.value_or(0));
      if (!cell.held) continue;
      cell.held_since = std::min(now, cell.held_since.value_or(now));
      if (now - *cell.held_since < hold_seconds_) continue;
      cell.held = false;
      row.changed = true;
    }
    if (!std::exchange(row.changed, false)) continue;
    has_changed = true;
    database_.Execute("INSERT OR REPLACE INTO counters VALUES (?, ?, ?, ?)", row.kind, row.owner,
                      row.details, Encode(row.cells));
  }
  if (std::exchange(marks_first_shown_, false))
    database_.Execute("INSERT OR REPLACE INTO first_counters SELECT * FROM counters");
  return has_changed;
}

std::vector<CounterRow> Counters::Shown() const {
  std::vector<CounterRow> shown;
  shown.reserve(table_->rows.size());
  for (const Row& row : table_->rows) shown.push_back(AsShown(row, owners_));
  return shown;
}

std::vector<CounterRow> LoadShownCounters(Database& database, const Owners& owners) {
  return AllAsShown(database, /*are_first=*/false, owners);
}

std::vector<CounterRow> LoadFirstShownCounters(Database& database, const Owners& owners) {
  return AllAsShown(database, /*are_first=*/true, owners);
}

}  // namespace batchsight
