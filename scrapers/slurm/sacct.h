#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "scrapers/model/finished_job.h"
#include "scrapers/model/parsed.h"
#include "scrapers/text/parse_context.h"

namespace batchsight::slurm {

// The argument of `sacct -o`.
std::string SacctFormat();

// The reply of `sacct -P`, with its header, which names the columns and shows the delimiter. Steps
// fold into their job, and attempts that have not ended are left out. Array tasks that were
// cancelled together while they waited are one record, "123_*", as they are in Slurm.
absl::StatusOr<Parsed<FinishedJob>> ParseSacct(std::string_view text, const ParseContext& context);

// When a job's steps reach slurmdbd before its start does, its record has for some seconds no
// partition, the group root and, in an array, another id.
bool IsPlaceholder(const FinishedJob& job, absl::Time now);

}  // namespace batchsight::slurm
