#pragma once

#include <string_view>

#include "scrapers/gridengine/consumables.h"
#include "scrapers/model/finished_job.h"
#include "scrapers/model/parsed.h"

namespace batchsight::gridengine {

// "accounting", "accounting.jsonl", and the names that rotation gives them.
bool IsAccountingFile(std::string_view file_name);

// Whole lines of either form. A start that failed, and a rescheduling, have no end time, are
// followed by another attempt, and are passed over.
Parsed<FinishedJob> ParseAccounting(std::string_view lines, const Consumables& consumables);

}  // namespace batchsight::gridengine
