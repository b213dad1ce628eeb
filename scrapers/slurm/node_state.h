#pragma once

#include <string_view>

#include "scrapers/model/node.h"

namespace batchsight::slurm {

// Sets `node`'s state, power and flags from "MIXED+DRAIN", or from sinfo's "mixed-", and clears
// what Slurm only remembers from before the node went silent or off. Call it once the other fields
// are set.
void ApplyNodeState(std::string_view native_state, Node& node);

}  // namespace batchsight::slurm
