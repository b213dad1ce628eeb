#pragma once

#include <functional>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"

namespace batchsight::lsf {

// One record of a JSON reply, or one row of a table. It refers to text that it does not own.
struct Record {
  // Trimmed. Empty if the field is absent, or is LSF's "-".
  std::string_view operator[](std::string_view key) const;

  std::vector<std::pair<std::string_view, std::string_view>> fields;
};

// Calls `visit` with each record of `COMMAND -o ... -json`; one that is not valid JSON has no
// fields. A record lasts only for its call. Fails if the reply is cut short or is something else.
absl::Status ForEachJsonRecord(std::string_view text, std::string_view command,
                               const std::function<void(const Record&)>& visit);

// The rows below the header that starts with `first_column`. The last column takes the rest of
// the line. Rows with too few cells, such as those of hosts that do not report, are left out.
absl::StatusOr<std::vector<Record>> ParseTable(std::string_view text, std::string_view command,
                                               std::string_view first_column);

absl::Status CutShort(std::string_view command);
absl::Status UnexpectedReply(std::string_view command);

}  // namespace batchsight::lsf
