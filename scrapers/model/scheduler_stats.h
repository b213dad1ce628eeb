#pragma once

#include <string>
#include <vector>

#include "scrapers/model/units.h"

namespace batchsight {

// One of the scheduler's loops. A loop that has not yet run has no durations.
struct CycleStats {
  std::string name;  // "main" or "backfill".
  Amount cycles;
  Amount last_seconds;
  Amount mean_seconds;
  Amount max_seconds;
  Amount last_depth;
  Amount mean_depth;
  Amount queue_length;
  Instant last_time;
};

// Requests served, of one type or for one user.
struct RpcStats {
  std::string name;
  double count = 0;
  double seconds = 0;
};

// The controller's account of itself. Counts return to zero whenever it resets them.
struct SchedulerStats {
  Instant reset_time;
  Amount threads;
  Amount agent_queue;         // Messages waiting to go to nodes.
  Amount accounting_backlog;  // Records waiting to go to the accounting database.
  Amount jobs_submitted;
  Amount jobs_started;
  Amount jobs_completed;
  Amount jobs_cancelled;
  Amount jobs_failed;
  Amount jobs_backfilled;
  std::vector<CycleStats> cycles;
  std::vector<RpcStats> rpcs_by_type;
  std::vector<RpcStats> rpcs_by_user;
};

}  // namespace batchsight
