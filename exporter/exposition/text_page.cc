#include "exporter/exposition/text_page.h"

#include <algorithm>
#include <utility>

#include "exporter/exposition/families.h"
#include "exporter/exposition/row_writer.h"

namespace batchsight {
namespace {

bool IsBulk(const TableSpec& table) {
  return table.bounds.empty() && std::ranges::any_of(table.labels, [](const LabelSpec& label) {
           return label.name == "job_id" || label.name == "array_id" || label.name == "node";
         });
}

}  // namespace

TextPage::TextPage(const LabelPolicy& policy, CommonLabels common_labels, TextSink sink,
                   LibraryWriter* writer)
    : Page(policy),
      common_labels_(ShownLabels(std::move(common_labels))),
      own_metrics_(std::make_unique<OwnMetrics>()),
      sink_(std::move(sink)),
      writer_(writer) {}

TextPage::~TextPage() = default;

void TextPage::Append(const SeriesSet& series) {
  const TableSpec& table = series.spec();
  if (IsOwnMetric(table.metrics.front().name)) return own_metrics_->Add(series, common_labels_);
  if (IsBulk(table)) return WriteTable(series, LabelText(common_labels_), sink_);
  if (writer_ != nullptr) return writer_->Write(series, common_labels_, sink_);
  ForEachFamily(series, common_labels_, [&](const auto& families) { Serialize(families, sink_); });
}

void TextPage::Finish() { Serialize(own_metrics_->Collect(), sink_); }

}  // namespace batchsight
