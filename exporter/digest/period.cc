#include "exporter/digest/period.h"

#include "exporter/report/coverage.h"

namespace batchsight::digest {

absl::StatusOr<Period> DigestPeriod(Instant from, Instant to, CalendarUnit unit, double now,
                                    absl::TimeZone zone) {
  const absl::CivilDay day = absl::ToCivilDay(TimeOf(to.value_or(now)), zone);
  if (from) {
    const Period period{*from, to.value_or(StartOf(day, zone))};
    if (period.length() > 0) return period;
    return absl::InvalidArgumentError("--from must be before --to, which is by default today");
  }
  if (unit == CalendarUnit::kMonth) {
    const absl::CivilMonth month(day);
    return Period{StartOf(month - 1, zone), StartOf(month, zone)};
  }
  const absl::CivilDay monday = absl::PrevWeekday(day + 1, absl::Weekday::monday);
  return Period{StartOf(monday - 7, zone), StartOf(monday, zone)};
}

}  // namespace batchsight::digest
