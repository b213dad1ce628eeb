#pragma once

#include "tests/sim/cluster.h"

namespace batchsight::sim {

// As `repquota -p` prints them, with -g or with -u.
void PrintQuotas(const Cluster& cluster, bool of_groups);

}  // namespace batchsight::sim
