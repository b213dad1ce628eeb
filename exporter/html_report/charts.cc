#include "exporter/html_report/charts.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "exporter/web/wording.h"
#include "fmt/format.h"

namespace batchsight {
namespace {

// Within the template's view box.
constexpr double kPlotLeft = 48;
constexpr double kPlotWidth = 412;
constexpr double kPlotBottom = 128;
constexpr double kPlotHeight = 118;
constexpr double kWidestColumn = 44;
constexpr size_t kMostColumnLabels = 13;
constexpr size_t kOwnersInAChart = 7;
constexpr double kWholeCoverage = 0.99;

std::string Coordinate(double value) { return fmt::format("{:.1f}", value); }

// The top of an axis, whose half is a round number too.
double RoundTop(double largest) {
  if (largest <= 0) return 2;
  const double power = std::pow(10, std::floor(std::log10(largest)));
  for (const double factor : {1.0, 2.0, 3.0, 4.0, 6.0, 8.0}) {
    if (factor * power >= largest) return factor * power;
  }
  return 10 * power;
}

double AxisTop(const Figure& figure, double largest) {
  if (figure.kind == Figure::Kind::kSum) return RoundTop(largest);
  if (figure.kind == Figure::Kind::kRatio) return largest <= 1 ? 1 : RoundTop(largest);
  const double unit = largest > 2 * kDay ? kDay : largest > kHour ? kHour : largest > 60 ? 60 : 1;
  return 2 * unit * std::max(1.0, std::ceil(largest / unit / 2));
}

std::string AxisLabel(const Figure& figure, double value) {
  if (value == 0) return "0";
  if (figure.kind == Figure::Kind::kRatio) return web::Percent(value);
  if (figure.kind == Figure::Kind::kDuration) return web::Length(value);
  if (value >= 1e6) return web::Count(value / 1e6) + "M";
  return value >= 1e4   ? web::Count(value / 1e3) + "k"
         : value >= 1e3 ? web::Count(value)
                        : fmt::format("{:g}", value);
}

// "Mar" over "2026", or "17" over "Mar".
std::array<std::string, 2> ColumnLabel(const std::string& name) {
  absl::CivilDay day;
  absl::ParseLenientCivilTime(name, &day);
  const auto spell = [&](const char* format) {
    return absl::FormatTime(format, absl::FromCivil(day, absl::UTCTimeZone()), absl::UTCTimeZone());
  };
  if (std::ranges::count(name, '-') == 1) return {spell("%b"), spell("%Y")};
  return {std::to_string(day.day()), spell("%b")};
}

// From the bottom up. A known 0 has a thin one, which tells it from unknown.
Json ColumnBlocks(const Figure& figure, const CalendarTotals& entry, double top) {
  Json blocks = Json::array();
  double y = kPlotBottom;
  const auto add = [&](const std::string& colour, double value, double least) {
    const double height = std::max(least, kPlotHeight * value / top);
    if (height <= 0) return;
    y -= height;
    blocks.push_back({{"colour", colour}, {"y", Coordinate(y)}, {"height", Coordinate(height)}});
  };
  const double whole = figure.value(entry.totals).value_or(0);
  if (figure.kind != Figure::Kind::kSum || kPlotHeight * whole / top < 1) {
    add("all", whole, 1);
    return blocks;
  }
  for (size_t place = 1; place <= Breakdown::kColours + 1; ++place) {
    const auto part = entry.by_colour.find(place % (Breakdown::kColours + 1));
    if (part != entry.by_colour.end())
      add(std::to_string(part->first), figure.value(part->second).value_or(0), 0);
  }
  return blocks;
}

}  // namespace

Json CalendarChart(const Figure& figure, const std::vector<CalendarTotals>& calendar) {
  double largest = 0;
  for (const CalendarTotals& entry : calendar)
    largest = std::max(largest, figure.value(entry.totals).value_or(0));
  const double top = AxisTop(figure, largest);
  Json chart;
  for (const double share : {0.0, 0.5, 1.0}) {
    chart["ticks"].push_back({{"y", Coordinate(kPlotBottom - share * kPlotHeight)},
                              {"label", AxisLabel(figure, share * top)}});
  }
  const double step = kPlotWidth / static_cast<double>(calendar.size());
  const double width = std::min(kWidestColumn, 0.78 * step);
  const size_t labels_apart = (calendar.size() + kMostColumnLabels - 1) / kMostColumnLabels;
  std::string last_heading;
  for (size_t i = 0; i < calendar.size(); ++i) {
    const CalendarTotals& entry = calendar[i];
    const double middle = kPlotLeft + step * (static_cast<double>(i) + 0.5);
    const bool is_known = entry.is_known() && figure.value(entry.totals);
    std::array<std::string, 2> label;
    if (i % labels_apart == 0) {
      label = ColumnLabel(entry.name);
      if (std::exchange(last_heading, label[1]) == label[1]) label[1].clear();
    }
    chart["columns"].push_back(
        {{"x", Coordinate(middle - width / 2)},
         {"middle", Coordinate(middle)},
         {"width", Coordinate(width)},
         {"label", label[0]},
         {"heading", label[1]},
         {"tip",
          fmt::format("{}: {}", entry.name, is_known ? figure.Text(entry.totals) : "unknown")},
         {"is_unknown", !is_known},
         {"is_partial", entry.coverage < kWholeCoverage},
         {"blocks", is_known ? ColumnBlocks(figure, entry, top) : Json::array()}});
  }
  return chart;
}

Json OwnerChart(const Figure& figure, std::vector<NamedTotals> owners) {
  if (figure.kind == Figure::Kind::kSum) {
    std::stable_sort(owners.begin(), owners.end(), [&](const auto& a, const auto& b) {
      return figure.value(a.totals) > figure.value(b.totals);
    });
  }
  owners = FirstAndRest(std::move(owners), kOwnersInAChart);
  Amount longest = figure.kind == Figure::Kind::kRatio ? 1 : 0;
  for (const NamedTotals& owner : owners) longest = std::max(longest, figure.value(owner.totals));
  Json bars = Json::array();
  for (const NamedTotals& owner : owners) {
    bars.push_back(
        {{"name", owner.name},
         {"colour", owner.colour},
         {"percent", Coordinate(100 * Ratio(figure.value(owner.totals), longest).value_or(0))},
         {"value", figure.Text(owner.totals)}});
  }
  return bars;
}

}  // namespace batchsight
