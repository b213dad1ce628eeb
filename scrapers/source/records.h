#pragma once

#include <variant>
#include <vector>

#include "scrapers/model/allocation.h"
#include "scrapers/model/disk_usage.h"
#include "scrapers/model/ganglia_host.h"
#include "scrapers/model/gpu.h"
#include "scrapers/model/host.h"
#include "scrapers/model/job.h"
#include "scrapers/model/job_on_node.h"
#include "scrapers/model/job_priority.h"
#include "scrapers/model/license.h"
#include "scrapers/model/limit.h"
#include "scrapers/model/node.h"
#include "scrapers/model/owner.h"
#include "scrapers/model/queue.h"
#include "scrapers/model/reservation.h"
#include "scrapers/model/resource_quota.h"
#include "scrapers/model/scheduler_stats.h"
#include "scrapers/model/share.h"

namespace batchsight {

// All that a source can give.
using Records =
    std::variant<std::vector<Allocation>, std::vector<DiskUsage>, std::vector<GangliaHost>,
                 std::vector<Gpu>, std::vector<Host>, std::vector<Filesystem>, std::vector<Job>,
                 std::vector<JobOnNode>, std::vector<JobPriority>, std::vector<License>,
                 std::vector<LimitHolder>, std::vector<Node>, std::vector<Owner>,
                 std::vector<Queue>, std::vector<Reservation>, std::vector<ResourceQuota>,
                 std::vector<SchedulerStats>, std::vector<Share>, std::vector<EnergyMeter>,
                 std::vector<SharedStorage>, std::vector<XidErrors>>;

}  // namespace batchsight
