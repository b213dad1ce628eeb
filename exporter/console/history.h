#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "exporter/console/fields.h"
#include "scrapers/io/http.h"
#include "scrapers/model/job.h"

namespace batchsight::console {

// A row for each reason that `job` has waited for, from an exporter's /api/v1/jobs/ID. An error is
// a sentence for the reader.
absl::StatusOr<std::vector<Fields>> FetchHistory(HttpClient& exporter, const Job& job,
                                                 absl::TimeZone zone);

}  // namespace batchsight::console
