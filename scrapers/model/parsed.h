#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace batchsight {

// The good records of one complete reply, and an account of the bad ones.
template <typename Record>
struct Parsed {
  std::vector<Record> records;
  int64_t skipped = 0;
  // The first skipped record's problem, or a failed auxiliary command's. It reaches the log and the
  // status page, so it names the record and quotes none of a user's text.
  std::string warning;

  void Warn(std::string problem) {
    if (warning.empty()) warning = std::move(problem);
  }
  void Skip(std::string problem) {
    ++skipped;
    Warn(std::move(problem));
  }
};

}  // namespace batchsight
