#pragma once

#include <optional>

namespace batchsight {

// A count, bytes or seconds. Empty means unknown, which is never the same as zero.
using Amount = std::optional<double>;

// Seconds since the Unix epoch, or unknown.
using Instant = std::optional<double>;

inline constexpr double kKibibyte = 1024;
inline constexpr double kMebibyte = 1024 * kKibibyte;
inline constexpr double kGibibyte = 1024 * kMebibyte;

}  // namespace batchsight
