#include "exporter/exposition/family_page.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace batchsight {

FamilyPage::FamilyPage(const LabelPolicy& policy, CommonLabels common_labels)
    : Page(policy), common_labels_(ShownLabels(std::move(common_labels))) {}

void FamilyPage::Append(const SeriesSet& series) {
  const TableSpec& table = series.spec();
  if (IsOwnMetric(table.metrics.front().name)) return own_metrics_.Add(series, common_labels_);
  ForEachFamily(series, common_labels_, [&](const std::vector<prometheus::MetricFamily>& one) {
    families_.push_back(one.front());
  });
}

std::vector<prometheus::MetricFamily> FamilyPage::Families() && {
  std::ranges::move(own_metrics_.Collect(), std::back_inserter(families_));
  return std::move(families_);
}

}  // namespace batchsight
