#include "exporter/metrics/counter_table.h"

#include <utility>

namespace batchsight {

CounterTable::CounterTable(std::string_view kind, std::vector<LabelSpec> details, By by,
                           const std::vector<CounterHelp>& counters)
    : TableSpec{std::move(details)}, kind_(kind), by_(by) {
  if (by == By::kOwner) {
    for (const OwnerField& field : kOwnerFields) labels.push_back({field.label, field.label});
  }
  for (const CounterHelp& counter : counters)
    metrics.push_back({counter.name, counter.help, MetricType::kCounter, Combine::kSum});
}

CounterTable::CounterTable(std::string_view kind, std::span<const double> upper_bounds,
                           CounterHelp histogram)
    : CounterTable(kind, {{"queue", "queue"}}, By::kDetailsOnly, {histogram}) {
  metrics.front().type = MetricType::kHistogram;
  bounds = upper_bounds;
}

void CounterTable::Add(const CounterRow& row, SeriesSet& series) const {
  std::vector<std::string_view> label_values(row.details.begin(), row.details.end());
  label_values.resize(labels.size() - (by_ == By::kOwner ? kOwnerFields.size() : 0));
  if (by_ == By::kOwner) {
    for (const OwnerField& field : kOwnerFields) label_values.push_back(*row.owner.*field.member);
  }
  std::vector<Amount> values = row.values;
  values.resize(width());
  series.Add(label_values, values);
}

void CounterTable::Write(const std::vector<CounterRow>& rows, Page& page,
                         const std::vector<CounterRow>& zeros) const {
  page.WriteSeries(*this, [&](SeriesSet& series) {
    for (const CounterRow& row : rows) {
      if (row.kind == kind_) Add(row, series);
    }
    for (const CounterRow& row : zeros) Add(row, series);
  });
}

}  // namespace batchsight
