#pragma once

#include <string>

#include "exporter/report/columns.h"
#include "exporter/report/report.h"

namespace batchsight {

// In hours, rounded, with only the columns that say something; then the note on coverage.
std::string AsTable(const Report& report);
// With every column. Text that a spreadsheet would run gets a leading apostrophe.
std::string AsCsv(const Report& report, TimeUnit unit);
std::string AsJson(const Report& report);

// Sentences on the period and how much of it has data, and on the rates and labels used.
std::string CoverageNote(const Report& report);

}  // namespace batchsight
