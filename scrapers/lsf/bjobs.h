#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "scrapers/lsf/records.h"
#include "scrapers/lsf/requirement.h"
#include "scrapers/model/job.h"
#include "scrapers/model/parsed.h"
#include "scrapers/text/parse_context.h"

namespace batchsight::lsf {

// Only the caller gets finished jobs, and names that may be command lines.
enum class Audience : uint8_t { kEveryone, kCaller };

// "123" or "123_4".
std::string IdOf(const Record& record);

// Reads `bjobs -o ... -json` with any choice of fields that includes jobid and stat. LSF lists
// every waiting element of an array; the largest set of like ones becomes the array's remainder.
absl::StatusOr<Parsed<Job>> ParseBjobs(std::string_view text, const ParseContext& context,
                                       const JobRules& rules,
                                       Audience audience = Audience::kEveryone);

}  // namespace batchsight::lsf
