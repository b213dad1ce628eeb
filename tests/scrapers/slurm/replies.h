#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "scrapers/model/parsed.h"
#include "scrapers/text/parse_context.h"
#include "tests/support/files.h"

namespace batchsight::slurm {

using Names = std::vector<std::string>;

inline const ParseContext kUtc = {absl::FromUnixSeconds(1798220461)};

inline std::string Capture(const std::string& name) {
  return testing::Fixture("slurm-22.05/" + name + ".txt");
}

// Throws, and so fails the test, unless the whole reply was read without complaint.
template <typename Record>
std::vector<Record> Clean(absl::StatusOr<Parsed<Record>> parsed) {
  if (!parsed.ok()) throw std::runtime_error(parsed.status().ToString());
  if (!parsed->warning.empty()) throw std::runtime_error(parsed->warning);
  return std::move(parsed->records);
}

// `text` with the first `from` replaced. Throws if there is none.
inline std::string Edited(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

}  // namespace batchsight::slurm
