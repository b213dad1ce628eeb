#pragma once

#include <cstddef>
#include <string>

#include "absl/status/statusor.h"

// Reading files that may be large and still growing. Errors name the path.
namespace batchsight {

// At most `max_bytes` from `offset` on. It never waits, even if the path has become a pipe.
absl::StatusOr<std::string> ReadFilePart(const std::string& path, size_t offset, size_t max_bytes);

// The last `max_bytes`, which may start within a line.
absl::StatusOr<std::string> ReadFileEnd(const std::string& path, size_t max_bytes);

}  // namespace batchsight
