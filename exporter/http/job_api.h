#pragma once

#include "exporter/http/server.h"
#include "exporter/ledger/ledger.h"
#include "exporter/metrics/options.h"
#include "exporter/tracking/job_tracker.h"

namespace batchsight {

struct JobSources {
  const std::vector<Job>* listed;  // Null while the jobs are unknown.
  const JobTracker& tracker;
  Ledger& ledger;
  const MetricsOptions& options;
};

// The replies to /api/v1/jobs and /api/v1/jobs/ID. See docs/api.md.
SharedDocument ListJobs(const Request& request, const JobSources& sources);
SharedDocument ShowJob(const Request& request, const JobSources& sources);

}  // namespace batchsight
