#pragma once

#include "exporter/cluster/cluster.h"
#include "exporter/digest/composer.h"

namespace batchsight {

// Asks the scheduler, if this host has one, and the file systems once each. What cannot be read is
// logged and left out, and jobs count as private unless they are known to be public.
digest::SiteFacts AskForSiteFacts(Cluster& cluster, const Config& config);

}  // namespace batchsight
