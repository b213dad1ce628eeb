#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "scrapers/model/parsed.h"
#include "scrapers/model/queue.h"
#include "scrapers/model/reservation.h"
#include "scrapers/model/resource_quota.h"
#include "scrapers/model/share.h"

// The short replies: queues, reservations, resource quotas and the share tree.
namespace batchsight::gridengine {

// `qstat -g c -ext -xml`, with the limits in `qconf -sq '*'`, which may be empty.
absl::StatusOr<Parsed<Queue>> ParseQueues(std::string_view summary, std::string_view configuration);

// `qrstat -xml`, run in UTC. Only with `-ar` has it slots and hosts. A name starts with the id.
absl::StatusOr<Parsed<Reservation>> ParseReservations(std::string_view text);

// `qquota -xml`.
absl::StatusOr<Parsed<ResourceQuota>> ParseQuotas(std::string_view text);

// `sge_share_mon -c 1 -n`. An account is a node's path, since names repeat within the tree.
absl::StatusOr<Parsed<Share>> ParseShareTree(std::string_view text);

}  // namespace batchsight::gridengine
