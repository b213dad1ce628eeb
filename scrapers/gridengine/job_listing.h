#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "scrapers/gridengine/consumables.h"
#include "scrapers/model/job.h"
#include "scrapers/model/parsed.h"

namespace batchsight::gridengine {

// Reads `qstat -xml`, best with `-f -ext -r -urg`, run in UTC. The rows of a parallel job become
// one job. Reasons are those that the listing itself shows; see AddJobDetails for the rest.
absl::StatusOr<Parsed<Job>> ParseJobListing(std::string_view text, const Consumables& consumables,
                                            double now);

JobState StateOf(std::string_view letters);

}  // namespace batchsight::gridengine
