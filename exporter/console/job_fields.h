#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "exporter/console/console.h"
#include "exporter/console/fields.h"

namespace batchsight::console {

// What `jobs` knows of a job.
Fields JobFields(const Console& console, const Job& job);

// Those and all the rest.
Fields DetailFields(const Console& console, const JobDetail& detail);

// The table of `jobs`.
std::string JobTable(const std::vector<Fields>& rows);

}  // namespace batchsight::console
