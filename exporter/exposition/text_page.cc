#include "exporter/exposition/text_page.h"

#include <fmt/compile.h>

#include <cmath>
#include <limits>

#include "scrapers/text/repair.h"
#include "scrapers/text/strings.h"

namespace batchsight {
namespace {

void AppendNumber(std::string& text, double value) {
  if (std::isinf(value)) {
    text += value > 0 ? "+Inf" : "-Inf";
    return;
  }
  // Most values are whole, and those print several times faster as integers.
  const bool is_whole = std::abs(value) < 1e15 && value == std::trunc(value);
  std::array<char, 32> digits;
  text.append(digits.data(), is_whole ? fmt::format_to(digits.data(), FMT_COMPILE("{}"),
                                                       static_cast<int64_t>(value))
                                      : fmt::format_to(digits.data(), FMT_COMPILE("{}"), value));
}

// With a comma after it.
void AppendLabel(std::string& text, std::string_view name, std::string_view value) {
  if (value.empty()) return;
  text.append(name).append("=\"");
  for (const char letter : value) {
    if (letter == '\\' || letter == '"' || letter == '\n') text += '\\';
    text += letter == '\n' ? 'n' : letter;
  }
  text += "\",";
}

void AppendSample(std::string& text, std::string_view name, std::string_view common,
                  std::string_view own, double value) {
  text.append(name);
  if (!common.empty() || !own.empty()) text.append("{").append(common).append(own).back() = '}';
  text += ' ';
  AppendNumber(text, value);
  text += '\n';
}

void AppendHistogram(std::string& text, const SeriesSet& series, size_t row,
                     std::string_view common, std::string_view own) {
  const std::string name(series.spec().metrics.front().name);
  const std::span<const double> bounds = series.spec().bounds;
  std::string buckets;
  double count = 0;
  for (size_t i = 0; i <= bounds.size(); ++i) {
    std::string bound;
    AppendNumber(bound, i < bounds.size() ? bounds[i] : std::numeric_limits<double>::infinity());
    std::string labels(own);
    AppendLabel(labels, "le", bound);
    AppendSample(buckets, name + "_bucket", common, labels,
                 count += series.Value(row, i).value_or(0));
  }
  AppendSample(text, name + "_count", common, own, count);
  AppendSample(text, name + "_sum", common, own, series.Value(row, bounds.size() + 1).value_or(0));
  text += buckets;
}

}  // namespace

TextPage::TextPage(const LabelPolicy& policy, const std::vector<CommonLabel>& common_labels)
    : Page(policy) {
  for (const CommonLabel& label : common_labels)
    AppendLabel(common_labels_, label.name, RepairText(label.value, kMaxLabelBytes));
}

void TextPage::Append(const SeriesSet& series) {
  constexpr std::string_view kTypeNames[] = {"gauge", "counter", "histogram"};
  const TableSpec& spec = series.spec();
  // A table's metrics share their labels, so those are written out once.
  std::string labels;
  std::vector<size_t> starts = {0};
  for (size_t row = 0; row < series.size(); ++row) {
    std::string_view values = series.Labels(row);
    for (const LabelSpec& label : spec.labels)
      AppendLabel(labels, label.name, TakeUntil(values, '\0'));
    starts.push_back(labels.size());
  }

  for (size_t column = 0; column < spec.metrics.size(); ++column) {
    const MetricSpec& metric = spec.metrics[column];
    const std::string_view common =
        metric.name.starts_with("hpc_") ? common_labels_ : std::string_view();
    bool has_header = false;
    for (size_t row = 0; row < series.size(); ++row) {
      const Amount value = series.Value(row, column);
      if (!value) continue;
      if (!std::exchange(has_header, true)) {
        text_ += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", metric.name, metric.help,
                             kTypeNames[static_cast<size_t>(metric.type)]);
      }
      const std::string_view own(labels.data() + starts[row], starts[row + 1] - starts[row]);
      if (metric.type == MetricType::kHistogram) {
        AppendHistogram(text_, series, row, common, own);
      } else {
        AppendSample(text_, metric.name, common, own, *value);
      }
    }
  }
}

}  // namespace batchsight
