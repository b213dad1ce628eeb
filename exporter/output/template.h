#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "exporter/output/json.h"

namespace batchsight {

enum class Markup { kText, kHtml };

// Fills in a Mustache template. Each string of `values` becomes one printable line, and is escaped
// for HTML even in {{{three braces}}}. Null and the empty string count as false.
absl::StatusOr<std::string> FillTemplate(const std::string& text, const Json& values,
                                         Markup markup);

}  // namespace batchsight
