#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace batchsight::slurm {

inline constexpr int64_t kMaxHosts = 131072;
inline constexpr size_t kMaxHostNameBytes = 255;

// The names in "a1,b[01-03,7],r[1-2]n[1-4]", in order. "", "(null)" and "None assigned" name none.
// Fails with InvalidArgument for bad syntax, and with OutOfRange, before building the names, past
// the limits above.
absl::StatusOr<std::vector<std::string>> ExpandHostList(std::string_view text);

}  // namespace batchsight::slurm
