#pragma once

#include "exporter/html_report/breakdown.h"
#include "exporter/html_report/figures.h"
#include "exporter/output/json.h"

// The shapes that templates/report.html draws.
namespace batchsight {

// A column for each day or month. A sum is stacked by owner.
Json CalendarChart(const Figure& figure, const std::vector<CalendarTotals>& calendar);

// A bar for each of the owners with the most of a sum; for a ratio or a mean, of the largest
// owners.
Json OwnerChart(const Figure& figure, std::vector<NamedTotals> owners);

}  // namespace batchsight
