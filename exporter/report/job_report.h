#pragma once

#include <iosfwd>
#include <string_view>

#include "exporter/report/columns.h"
#include "exporter/report/report.h"

namespace batchsight {

// Writes a row for each attempt that ended in the period, in order of end time, as it reads them.
// `format` is "table", "csv" or "json", and `unit` is for CSV. Returns the report without its rows.
Report WriteJobReport(const ReadTransaction& transaction, const ReportRequest& request,
                      const Terms& terms, std::string_view format, TimeUnit unit,
                      std::ostream& out);

}  // namespace batchsight
