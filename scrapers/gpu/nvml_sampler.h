#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace batchsight::gpu {

// Asks NVIDIA's library about each target: a card's UUID, or "UUID/GPU_INSTANCE" for a MIG slice.
// Returns a line for each, "TARGET JOULES SM TENSOR BANDWIDTH", with ratios from 0 to 1 and "-" for
// what is unknown. Measuring activity takes half a second.
//
// Call it only in a process that then exits. A call into the driver can hang for ever, and a card
// cannot be reset while a process is attached to it.
absl::StatusOr<std::string> SampleNvml(const std::vector<std::string>& targets, bool with_activity);

}  // namespace batchsight::gpu
