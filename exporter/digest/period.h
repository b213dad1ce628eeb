#pragma once

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "exporter/accounting/periods.h"
#include "scrapers/model/units.h"

namespace batchsight::digest {

enum class CalendarUnit { kWeek, kMonth };  // A week begins on Monday.

// Without `from`, the last whole week or month before `to` or `now`. Without `to`, `from` runs up
// to the start of today. So every run on one day has the same period.
absl::StatusOr<Period> DigestPeriod(Instant from, Instant to, CalendarUnit unit, double now,
                                    absl::TimeZone zone);

}  // namespace batchsight::digest
