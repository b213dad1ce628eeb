#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "scrapers/lsf/requirement.h"
#include "scrapers/model/job.h"
#include "scrapers/model/parsed.h"
#include "scrapers/text/parse_context.h"

namespace batchsight::lsf {

// Reads `bjobs -o ... -json` with any choice of fields that includes jobid and stat. LSF lists
// every waiting element of an array; the largest set of like ones becomes the array's remainder.
absl::StatusOr<Parsed<Job>> ParseBjobs(std::string_view text, const ParseContext& context,
                                       const JobRules& rules);

}  // namespace batchsight::lsf
