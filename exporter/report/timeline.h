#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "scrapers/model/units.h"

namespace batchsight {

// What was added, and when, to one row of counters.
class Timeline {
 public:
  // `times` are those of the samples, ascending, and outlive this.
  Timeline(std::span<const double> times, size_t width) : times_(times), width_(width) {}

  // Spreads `amounts` evenly from `start` to `end`. Calls in order of `end` take the least memory.
  void Add(double start, double end, std::span<const Amount> amounts);

  // The sum so far of one counter, at each of the times. It never falls.
  std::vector<double> Sums(size_t counter) const;

 private:
  size_t SampleAtOrAfter(double time) const;

  std::span<const double> times_;
  size_t width_;
  std::vector<double> pieces_;  // Each is a start, an end, and `width_` amounts.
};

}  // namespace batchsight
