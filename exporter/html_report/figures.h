#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "exporter/report/report.h"

// The figures of the HTML report and of the digest. One more is one more row in figures.cc.
namespace batchsight {

struct FigureRow {
  enum class Kind { kSum, kRatio, kDuration };

  std::string_view column;   // Its name in Columns().
  std::string_view section;  // Rows of one section stand together.
  std::string_view title;    // With the unit of a sum.
  Kind kind = Kind::kSum;
  double unit = 1;           // A sum is shown divided by this.
  bool is_headline = false;  // Also at the top of the report, and in its tables.
  bool is_in_digest = false;
  std::string_view needs;  // The figure is left out unless this column's total is above 0.
  std::string_view note;
};

struct Figure : FigureRow {
  // As people read it, without the unit. Unknown is a dash.
  std::string Text(const Totals& totals) const;

  std::function<Amount(const Totals&)> value;  // From the column, divided by `unit`.
};

// Those that apply where these are the totals.
std::vector<Figure> FiguresFor(const Totals& total);

// The values of a row's key as one name, such as "physics / alice".
std::string NameOfKey(const std::vector<std::string>& key);

}  // namespace batchsight
