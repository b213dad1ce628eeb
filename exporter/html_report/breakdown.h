#pragma once

#include <map>
#include <string>
#include <vector>

#include "exporter/report/report.h"

namespace batchsight {

// Totals under a name: those of an owner, or of several together.
struct NamedTotals {
  std::string name;
  Totals totals;
  size_t colour = 0;  // From 1 for the largest owners; 0 for all others.
};

// One day or month.
struct CalendarTotals {
  // With no records and no coverage, even its number of jobs is unknown.
  bool is_known() const { return coverage > 0 || !by_colour.empty(); }

  std::string name;
  double coverage = 0;  // The share of the whole day or month.
  Totals totals;
  std::map<size_t, Totals> by_colour;
};

struct Breakdown {
  static constexpr size_t kColours = 6;

  std::vector<NamedTotals> owners;  // The largest first.
  std::vector<CalendarTotals> calendar;
};

// The first of `report.by` is day or month, and its period is known.
Breakdown BreakDown(const ReadTransaction& transaction, const Report& report);

// The first `count`, and then one row for the rest, unless that would stand for only one.
std::vector<NamedTotals> FirstAndRest(std::vector<NamedTotals> rows, size_t count);

}  // namespace batchsight
