#pragma once

#include <string_view>

#include "absl/time/time.h"
#include "scrapers/model/finished_job.h"
#include "scrapers/model/parsed.h"
#include "scrapers/pbs/dialect.h"

// The day files of server_priv/accounting.
namespace batchsight::pbs {

// "20261225", perhaps with ".gz" after it.
bool IsDayFile(std::string_view file_name);

// One attempt for each E record, and for each R record that describes its run. Array parents are
// left out. `zone` is the server's, and matters only for a record with no `end`.
Parsed<FinishedJob> ParseAccounting(std::string_view lines, Dialect dialect, absl::TimeZone zone);

}  // namespace batchsight::pbs
