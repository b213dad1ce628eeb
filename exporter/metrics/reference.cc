#include <algorithm>
#include <string>

#include "exporter/metrics/catalog.h"
#include "fmt/format.h"
#include "fmt/ranges.h"

namespace batchsight {
namespace {

constexpr std::string_view kIntroduction = R"(# Metrics

Generated from the tables in `exporter/metrics/` by `ninja -C build metrics-doc`.

- Every `hpc_` and `batchsight_` series has a `cluster` label, once the exporter knows the cluster's name. In the node role,
  the label comes from `--cluster` or from the scrape target.
- An unknown value has no series. A healthy, empty cluster reports zeros. A scheduler that does not answer gives no series.
- OWNER stands for the labels `{}`. A label is left out if the scheduler does not have it, or if
  the [configuration](configuration.md) drops it. Sum over these labels to get a figure for each user, group or queue.
- Label values are cut at {} bytes. Invalid UTF-8, and control characters other than the newline, become U+FFFD.
)";

std::string LabelList(const TableSpec& table) {
  const auto is_owner = [](const LabelSpec& label) {
    return std::ranges::find(kOwnerFields, label.name, &OwnerField::label) != kOwnerFields.end();
  };
  const bool has_owner = std::ranges::count_if(table.labels, is_owner) == std::ssize(kOwnerFields);
  std::vector<std::string> names;
  for (const LabelSpec& label : table.labels) {
    if (!has_owner || !is_owner(label)) names.push_back(fmt::format("`{}`", label.name));
  }
  if (has_owner) names.emplace_back("OWNER");
  return fmt::format("{}", fmt::join(names, ", "));
}

std::string_view Name(MetricType type) {
  if (type == MetricType::kHistogram) return "histogram";
  return type == MetricType::kCounter ? "counter" : "gauge";
}

std::vector<Section> SectionsOfBothRoles() {
  std::vector<Section> sections = ClusterSections();
  for (const Section& section : NodeRoleSections()) {
    if (std::ranges::count(sections, section.title, &Section::title) == 0)
      sections.insert(sections.end() - 1, section);
  }
  return sections;
}

}  // namespace

std::string MetricsReference() {
  std::vector<std::string_view> owner_labels;
  for (const OwnerField& field : kOwnerFields) owner_labels.push_back(field.label);
  std::string text = fmt::format(kIntroduction, fmt::join(owner_labels, " "), kMaxLabelBytes);
  for (const Section& section : SectionsOfBothRoles()) {
    text += fmt::format("\n## {}\n\n", section.title);
    if (!section.notes.empty()) text += fmt::format("{}\n\n", section.notes);
    text += "| Metric | Type | Labels | Meaning |\n|---|---|---|---|\n";
    for (const TableSpec* table : section.tables) {
      for (const MetricSpec& metric : table->metrics) {
        text += fmt::format("| `{}` | {} | {} | {} |\n", metric.name, Name(metric.type),
                            LabelList(*table), metric.help);
      }
    }
  }
  return text;
}

}  // namespace batchsight
