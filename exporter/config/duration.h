#pragma once

#include <string_view>

#include "absl/status/statusor.h"

namespace batchsight {

// A duration as people type it, in seconds: "90s", "1h30m", "1.5 hours", "3d", or a scheduler's
// "36:00:00" and "1-12:00:00". A bare number and "30:00" are ambiguous, and the error says so.
absl::StatusOr<double> ParseTypedDuration(std::string_view text);

}  // namespace batchsight
