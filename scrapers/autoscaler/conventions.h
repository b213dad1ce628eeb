#pragma once

#include <string_view>

namespace batchsight::autoscaler {

// Whether the scheduler starts and stops nodes itself, and so knows when one goes unasked.
inline bool SwitchesNodes(std::string_view scheduler) { return scheduler == "slurm"; }

// Whether a node's reason is the one that Slurm, or ParallelCluster, gives after a failed start.
// ParallelCluster also disables the node's siblings, in other words.
inline bool SaysStartFailed(std::string_view reason) {
  return reason.starts_with("ResumeTimeout") || reason.ends_with("Failure when resuming nodes");
}

}  // namespace batchsight::autoscaler
