#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "exporter/digest/sending.h"

// What the administrator gets to see of the messages. Names are as `labels` shows them.
namespace batchsight::digest {

// A row for each message. `format` is "table", "csv" or "json".
std::string ListMessages(const std::vector<Outgoing>& messages, std::string_view format,
                         const LabelPolicy& labels, absl::TimeZone zone);

// A line for each message that has a problem.
std::vector<std::string> ListProblems(const std::vector<Outgoing>& messages,
                                      const LabelPolicy& labels, absl::TimeZone zone);

// An .eml file for each, which only this user can read.
absl::Status WriteMessageFiles(const std::vector<Outgoing>& messages,
                               const std::filesystem::path& directory, const LabelPolicy& labels,
                               double now, absl::TimeZone zone);

}  // namespace batchsight::digest
