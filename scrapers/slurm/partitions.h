#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "scrapers/model/parsed.h"
#include "scrapers/model/queue.h"

namespace batchsight::slurm {

// `state` is UP, DOWN, DRAIN or INACTIVE.
void ApplyPartitionState(std::string_view state, Queue& queue);

// The reply of `scontrol show partition`. A queue's priority is its PriorityTier.
absl::StatusOr<Parsed<Queue>> ParsePartitions(std::string_view text);

}  // namespace batchsight::slurm
