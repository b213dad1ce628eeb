#include "exporter/exposition/families.h"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>

#include <algorithm>
#include <limits>
#include <string>

#include "scrapers/text/strings.h"

namespace batchsight {
namespace {

using prometheus::ClientMetric;

constexpr size_t kUsualLabels = 7;

// Calls `add` with the name and value of each label that the row has.
void ForEachLabel(const SeriesSet& series, size_t row, const auto& add) {
  std::string_view values = series.Labels(row);
  for (const LabelSpec& label : series.spec().labels) {
    const std::string_view value = TakeUntil(values, '\0');
    if (!value.empty()) add(std::string(label.name), std::string(value));
  }
}

std::vector<ClientMetric::Label> LabelsOf(const SeriesSet& series, size_t row,
                                          const CommonLabels& common) {
  std::vector<ClientMetric::Label> labels;
  labels.reserve(common.size() + kUsualLabels);
  for (const CommonLabel& label : common) labels.push_back({label.name, label.value});
  ForEachLabel(series, row, [&](std::string name, std::string value) {
    labels.push_back({std::move(name), std::move(value)});
  });
  return labels;
}

ClientMetric::Histogram HistogramOf(const SeriesSet& series, size_t row) {
  const std::span<const double> bounds = series.spec().bounds;
  ClientMetric::Histogram histogram{.sample_sum = series.Value(row, bounds.size() + 1).value_or(0)};
  for (size_t i = 0; i <= bounds.size(); ++i) {
    histogram.sample_count += static_cast<uint64_t>(series.Value(row, i).value_or(0));
    histogram.bucket.push_back(
        {histogram.sample_count,
         i < bounds.size() ? bounds[i] : std::numeric_limits<double>::infinity()});
  }
  return histogram;
}

prometheus::MetricType LibraryType(MetricType type) {
  using enum prometheus::MetricType;
  if (type == MetricType::kHistogram) return Histogram;
  return type == MetricType::kCounter ? Counter : Gauge;
}

}  // namespace

const std::vector<prometheus::MetricFamily>& FamilyMaker::Make(size_t column,
                                                               const std::vector<size_t>& rows) {
  prometheus::MetricFamily& family = families_.front();
  for (size_t i = 0; i < lent_rows_.size(); ++i)
    labels_[lent_rows_[i]] = std::move(family.metric[i].label);
  lent_rows_ = rows;

  const MetricSpec& spec = series_.spec().metrics[column];
  family.name = spec.name;
  family.help = spec.help;
  family.type = LibraryType(spec.type);
  family.metric.clear();
  family.metric.reserve(rows.size());
  for (const size_t row : rows) {
    ClientMetric& metric = family.metric.emplace_back();
    metric.label = std::move(labels_[row]);
    if (metric.label.empty()) metric.label = LabelsOf(series_, row, common_);
    if (spec.type == MetricType::kHistogram) {
      metric.histogram = HistogramOf(series_, row);
    } else {
      (spec.type == MetricType::kCounter ? metric.counter.value : metric.gauge.value) =
          *series_.Value(row, column);
    }
  }
  return families_;
}

void ForEachFamily(const SeriesSet& series, const CommonLabels& common,
                   const std::function<void(const std::vector<prometheus::MetricFamily>&)>& use) {
  FamilyMaker maker(series, common);
  for (size_t column = 0; column < series.spec().metrics.size(); ++column) {
    std::vector<size_t> rows;
    for (size_t row = 0; row < series.size(); ++row) {
      if (series.Value(row, column)) rows.push_back(row);
    }
    if (!rows.empty()) use(maker.Make(column, rows));
  }
}

void OwnMetrics::Add(const SeriesSet& series, const CommonLabels& common) {
  for (size_t row = 0; row < series.size(); ++row) {
    prometheus::Labels labels;
    ForEachLabel(series, row, [&](std::string name, std::string value) {
      labels.emplace(std::move(name), std::move(value));
    });
    for (size_t column = 0; column < series.spec().metrics.size(); ++column) {
      const MetricSpec& spec = series.spec().metrics[column];
      const Amount value = series.Value(row, column);
      if (!value) continue;
      const auto family = [&](auto builder) -> auto& {
        return builder.Name(std::string(spec.name))
            .Help(std::string(spec.help))
            .Register(registry_);
      };
      prometheus::Labels all = labels;
      if (!spec.name.starts_with("process_")) {
        for (const CommonLabel& label : common) all.emplace(label.name, label.value);
      }
      if (spec.type == MetricType::kCounter) {
        family(prometheus::BuildCounter()).Add(all).Increment(*value);
      } else {
        family(prometheus::BuildGauge()).Add(all).Set(*value);
      }
    }
  }
}

std::vector<prometheus::MetricFamily> OwnMetrics::Collect() const {
  std::vector<prometheus::MetricFamily> families = registry_.Collect();
  for (prometheus::MetricFamily& family : families) {
    std::ranges::sort(family.metric, [](const ClientMetric& one, const ClientMetric& other) {
      return one.label < other.label;
    });
  }
  return families;
}

}  // namespace batchsight
