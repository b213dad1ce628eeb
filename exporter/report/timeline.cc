#include "exporter/report/timeline.h"

#include <algorithm>
#include <numeric>

namespace batchsight {

size_t Timeline::SampleAtOrAfter(double time) const {
  return static_cast<size_t>(std::ranges::lower_bound(times_, time) - times_.begin());
}

void Timeline::Add(double start, double end, std::span<const Amount> amounts) {
  const size_t sample = SampleAtOrAfter(start);
  if (sample == times_.size()) return;
  // All that falls between the same two samples is one piece.
  if (end <= times_[sample]) start = end = times_[sample];
  const size_t size = width_ + 2;
  if (pieces_.empty() || pieces_[pieces_.size() - size] != start ||
      pieces_[pieces_.size() - size + 1] != end) {
    pieces_.insert(pieces_.end(), {start, end});
    pieces_.resize(pieces_.size() + width_);
  }
  const std::span sums = std::span(pieces_).last(width_);
  for (size_t i = 0; i < std::min(width_, amounts.size()); ++i)
    sums[i] += std::max(0.0, amounts[i].value_or(0));
}

std::vector<double> Timeline::Sums(size_t counter) const {
  std::vector<double> sums(times_.size());
  for (size_t piece = 0; piece < pieces_.size(); piece += width_ + 2) {
    const double start = pieces_[piece];
    const double end = pieces_[piece + 1];
    const double amount = pieces_[piece + 2 + counter];
    double added = 0;
    for (size_t i = SampleAtOrAfter(start); i < times_.size() && added < amount; ++i) {
      const double so_far =
          times_[i] >= end ? amount : amount * (times_[i] - start) / (end - start);
      sums[i] += so_far - added;
      added = so_far;
    }
  }
  std::partial_sum(sums.begin(), sums.end(), sums.begin());
  return sums;
}

}  // namespace batchsight
