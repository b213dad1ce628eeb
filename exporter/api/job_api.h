#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string_view>

#include "exporter/access/viewer.h"
#include "exporter/accounting/wait_store.h"
#include "exporter/http/server.h"
#include "exporter/ledger/transaction.h"
#include "exporter/metrics/options.h"
#include "exporter/snapshot/snapshot.h"
#include "exporter/tracking/job_listing.h"

namespace batchsight {

struct JobSources {
  const Snapshot& snapshot;
  const ReadLedger& read_ledger;
  // Of a job that has started and not ended.
  std::function<std::optional<JobSummary>(std::string_view id)> summary_of;
  const MetricsOptions& options;
  std::string_view scheduler;  // The value of --scheduler.
  const Viewer& viewer;
  // RecentWaits, or a recent result of it.
  std::function<std::shared_ptr<const WaitsByQueue>(const ReadTransaction&)> recent_waits;
};

// The replies to /api/v1/jobs and /api/v1/jobs/ID. See docs/api.md.
SharedDocument ListJobs(const Request& request, const JobSources& sources);
SharedDocument ShowJob(const Request& request, const JobSources& sources);

}  // namespace batchsight
