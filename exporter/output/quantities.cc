#include "exporter/output/quantities.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "fmt/format.h"
#include "scrapers/model/units.h"

namespace batchsight {

std::string DescribeBytes(double bytes) {
  constexpr std::array kUnits = {"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
  size_t unit = 0;
  for (; bytes >= kKibibyte && unit + 1 < kUnits.size(); ++unit) bytes /= kKibibyte;
  return fmt::format("{:g} {}", std::round(bytes * 10) / 10, kUnits.at(unit));
}

std::string DescribeJoules(double joules) {
  const double watt_hours = joules / 3600;
  if (watt_hours < 999.5) return fmt::format("{:.3g} Wh", watt_hours);
  if (watt_hours < 999'500) return fmt::format("{:.3g} kWh", watt_hours / 1000);
  return fmt::format("{:.0f} kWh", watt_hours / 1000);
}

std::string DescribeSeconds(double seconds) {
  const int64_t whole = std::llround(std::max(seconds, 0.0));
  const int64_t days = whole / 86400;
  const std::string hours =
      days > 0 ? fmt::format("{}-{:02}", days, whole / 3600 % 24) : std::to_string(whole / 3600);
  return fmt::format("{}:{:02}:{:02}", hours, whole / 60 % 60, whole % 60);
}

}  // namespace batchsight
