#pragma once

#include <string>
#include <vector>

#include "exporter/metrics/section.h"

namespace batchsight {

// Every section of the cluster role's page, in order.
std::vector<Section> ClusterSections();

void WriteClusterPage(const Snapshot& snapshot, const Health& health, const MetricsOptions& options,
                      Page& page);

// Likewise for the node role.
std::vector<Section> NodeRoleSections();

void WriteNodeRolePage(const Snapshot& snapshot, const Health& health,
                       const MetricsOptions& options, Page& page);

// The text of docs/metrics.md.
std::string MetricsReference();

}  // namespace batchsight
