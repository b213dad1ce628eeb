#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "exporter/output/json.h"
#include "exporter/report/report.h"

// A report's figures, and how each format spells them.
namespace batchsight {

struct Column {
  std::string name;
  std::function<Amount(const Totals&)> value;
  std::string_view heading;  // Empty if the table leaves it out.
  double unit = 1;           // The table shows value / unit.
  int decimals = 0;
};

std::vector<Column> Columns();

enum class TimeUnit { kSeconds, kHours };

// A figure in that unit. In hours, each name that ends in "_seconds" ends in "_hours".
std::string NameIn(TimeUnit unit, std::string_view name);
Amount ValueIn(TimeUnit unit, std::string_view name, Amount value);

std::string TableCell(const Column& column, const Totals& totals);
// Empty if it is unknown.
std::string Exact(Amount value);
// Never a formula.
std::string CsvText(const std::string& text);
Json JsonTime(Instant time, absl::TimeZone zone);
Json JsonFigure(Amount value);
void AddFigures(const std::vector<Column>& columns, const Totals& totals, Json& object);

}  // namespace batchsight
