#include "exporter/metrics/series_set.h"

#include <algorithm>
#include <deque>

#include "absl/container/flat_hash_map.h"
#include "scrapers/text/strings.h"

namespace batchsight {
namespace {

void Merge(Amount& total, Amount value, Combine combine) {
  if (!value || combine == Combine::kFirst) return;
  if (!total) {
    total = value;
  } else if (combine == Combine::kSum) {
    *total += *value;
  } else {
    total = combine == Combine::kMax ? std::max(*total, *value) : std::min(*total, *value);
  }
}

}  // namespace

struct SeriesSet::Index {
  std::deque<std::string> keys;
  absl::flat_hash_map<std::string_view, size_t> rows;  // Points into `keys`.
  std::string next_key;                                // Kept to reuse its storage.
};

SeriesSet::SeriesSet(const TableSpec& spec, const LabelPolicy& policy)
    : spec_(spec), policy_(policy), index_(std::make_unique<Index>()) {}

SeriesSet::~SeriesSet() = default;

void SeriesSet::Add(std::span<const std::string_view> labels, std::span<const Amount> values) {
  std::string& key = index_->next_key;
  key.clear();
  for (size_t i = 0; i < labels.size(); ++i)
    policy_.AppendTo(key, spec_.labels[i].subject, labels[i]);

  if (const auto row = index_->rows.find(key); row != index_->rows.end()) {
    for (size_t i = 0; i < values.size(); ++i) {
      Merge(values_[row->second * values.size() + i], values[i],
            spec_.metrics[spec_.bounds.empty() ? i : 0].combine);
    }
    return;
  }
  const size_t row = size();
  index_->rows.emplace(index_->keys.emplace_back(key), row);
  values_.insert(values_.end(), values.begin(), values.end());
}

size_t SeriesSet::size() const { return index_->keys.size(); }

std::string_view SeriesSet::Labels(size_t row) const { return index_->keys[row]; }

}  // namespace batchsight
