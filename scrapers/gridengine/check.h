#pragma once

#include <vector>

#include "scrapers/gridengine/client.h"

namespace batchsight::gridengine {

// The version, the consumables in use, and settings that hide jobs or their reasons.
std::vector<Finding> CheckCluster(const SchedulerIo& io, Client& client);

}  // namespace batchsight::gridengine
