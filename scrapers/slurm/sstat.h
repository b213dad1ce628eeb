#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "scrapers/model/parsed.h"
#include "scrapers/model/usage_sample.h"

namespace batchsight::slurm {

inline constexpr std::string_view kSstatFormat = "JobID,NTasks,TRESUsageInTot";

// The sum over each job's running steps. `errors` is sstat's standard error: a job with a step that
// could not be measured gets no sample, since that step may be the one at work.
absl::StatusOr<Parsed<UsageSample>> ParseSstat(std::string_view text, std::string_view errors);

}  // namespace batchsight::slurm
