#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "exporter/metrics/table.h"

namespace batchsight {

// A page in the Prometheus text format.
class TextPage final : public Page {
 public:
  static constexpr std::string_view kContentType = "text/plain; version=0.0.4; charset=utf-8";

  struct CommonLabel {
    std::string name;
    std::string value;
  };

  // Each `hpc_` series gets those of `common_labels` that have a value.
  TextPage(const LabelPolicy& policy, const std::vector<CommonLabel>& common_labels);

  // Growing would hold two copies of the text for a moment. Unused room is never paged in.
  void Reserve(size_t bytes) { text_.reserve(bytes); }

  std::string Text() && { return std::move(text_); }

 private:
  void Append(const SeriesSet& series) override;

  std::string common_labels_;  // As they are written.
  std::string text_;
};

}  // namespace batchsight
