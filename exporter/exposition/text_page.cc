#include "exporter/exposition/text_page.h"

#include <limits>

#include "prometheus/metric_family.h"
#include "prometheus/text_serializer.h"
#include "scrapers/text/repair.h"

namespace batchsight {
namespace {

// The library's form of a series is ten times the size of its text, so few exist at once.
constexpr size_t kBatchSize = 1000;

using Labels = std::vector<prometheus::ClientMetric::Label>;

// Serialises one metric in batches, under one header.
class FamilyWriter {
 public:
  FamilyWriter(const MetricSpec& metric, std::string& text) : text_(text) {
    family().name = metric.name;
    family().help = metric.help;
    family().type = metric.type == MetricType::kCounter ? prometheus::MetricType::Counter
                                                        : prometheus::MetricType::Gauge;
    if (metric.type == MetricType::kHistogram) family().type = prometheus::MetricType::Histogram;
  }

  void Add(Labels labels, double value, prometheus::ClientMetric::Histogram histogram) {
    prometheus::ClientMetric& series = family().metric.emplace_back();
    series.label = std::move(labels);
    series.gauge.value = series.counter.value = value;
    series.histogram = std::move(histogram);
    if (family().metric.size() == kBatchSize) Flush();
  }

  void Flush() {
    if (family().metric.empty()) return;
    const std::string batch = prometheus::TextSerializer().Serialize(batch_);
    // Without help text the library still repeats the TYPE line.
    text_.append(batch, family().help.empty() ? batch.find('\n') + 1 : 0);
    family().help.clear();
    family().metric.clear();
  }

 private:
  prometheus::MetricFamily& family() { return batch_.front(); }

  std::string& text_;
  std::vector<prometheus::MetricFamily> batch_{1};
};

prometheus::ClientMetric::Histogram HistogramOf(const SeriesSet& series, size_t row) {
  const std::span<const double> bounds = series.spec().bounds;
  prometheus::ClientMetric::Histogram histogram;
  if (bounds.empty()) return histogram;
  for (size_t i = 0; i <= bounds.size(); ++i) {
    histogram.sample_count += static_cast<uint64_t>(series.Value(row, i).value_or(0));
    histogram.bucket.push_back(
        {histogram.sample_count,
         i < bounds.size() ? bounds[i] : std::numeric_limits<double>::infinity()});
  }
  histogram.sample_sum = series.Value(row, bounds.size() + 1).value_or(0);
  return histogram;
}

}  // namespace

TextPage::TextPage(const LabelPolicy& policy, std::vector<CommonLabel> common_labels)
    : Page(policy), common_labels_(std::move(common_labels)) {
  std::erase_if(common_labels_, [](const CommonLabel& label) { return label.value.empty(); });
  for (CommonLabel& label : common_labels_) label.value = RepairText(label.value, kMaxLabelBytes);
}

void TextPage::Append(const SeriesSet& series) {
  const TableSpec& spec = series.spec();
  for (size_t metric = 0; metric < spec.metrics.size(); ++metric) {
    const bool is_hpc = spec.metrics[metric].name.starts_with("hpc_");
    FamilyWriter writer(spec.metrics[metric], text_);
    for (size_t row = 0; row < series.size(); ++row) {
      const Amount value = series.Value(row, metric);
      if (!value) continue;
      Labels labels;
      labels.reserve(common_labels_.size() + spec.labels.size());
      for (const CommonLabel& label : common_labels_) {
        if (is_hpc) labels.push_back({label.name, label.value});
      }
      const std::vector<std::string_view> values = series.Labels(row);
      for (size_t i = 0; i < values.size(); ++i) {
        if (!values[i].empty())
          labels.push_back({std::string(spec.labels[i].name), std::string(values[i])});
      }
      writer.Add(std::move(labels), *value, HistogramOf(series, row));
    }
    writer.Flush();
  }
}

}  // namespace batchsight
