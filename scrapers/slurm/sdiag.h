#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "scrapers/model/parsed.h"
#include "scrapers/model/scheduler_stats.h"
#include "scrapers/text/parse_context.h"

namespace batchsight::slurm {

// The reply of `sdiag`, as one record.
absl::StatusOr<Parsed<SchedulerStats>> ParseSdiag(std::string_view text,
                                                  const ParseContext& context);

}  // namespace batchsight::slurm
