#pragma once

#include "tests/sim/cluster.h"

namespace batchsight::sim {

// What `batchsight node` would serve on each node that is on, with the labels of its scrape target.
void PrintNodeRole(const Cluster& cluster);

}  // namespace batchsight::sim
