#pragma once

#include <prometheus/metric_family.h>
#include <prometheus/registry.h>

#include <functional>
#include <vector>

#include "exporter/exposition/common_labels.h"
#include "exporter/metrics/series_set.h"

// Tables of series, as prometheus-cpp holds them.
namespace batchsight {

// Makes the families of one table. The referents outlive it; `common` come from ShownLabels.
class FamilyMaker {
 public:
  FamilyMaker(const SeriesSet& series, const CommonLabels& common)
      : series_(series), common_(common), labels_(series.size()) {}

  // The metric at `column`, alone in a list, with `rows`, which all have a value for it. The result
  // lasts until the next call.
  const std::vector<prometheus::MetricFamily>& Make(size_t column, const std::vector<size_t>& rows);

 private:
  using Labels = std::vector<prometheus::ClientMetric::Label>;

  const SeriesSet& series_;
  const CommonLabels& common_;
  std::vector<Labels> labels_;  // By row. They are made once, and lent to each family in turn.
  std::vector<size_t> lent_rows_;
  std::vector<prometheus::MetricFamily> families_ = std::vector<prometheus::MetricFamily>(1);
};

// Calls `use` with each of the table's families that has series, alone in a list. `common` come
// from ShownLabels.
void ForEachFamily(const SeriesSet& series, const CommonLabels& common,
                   const std::function<void(const std::vector<prometheus::MetricFamily>&)>& use);

// The exporter's own gauges and counters, for one page.
class OwnMetrics {
 public:
  // `common` come from ShownLabels. The standard `process_` metrics do not get them.
  void Add(const SeriesSet& series, const CommonLabels& common);
  // The series of each family are in the order of their labels.
  std::vector<prometheus::MetricFamily> Collect() const;

 private:
  prometheus::Registry registry_;
};

}  // namespace batchsight
