#include "exporter/report/coverage.h"

#include <algorithm>

#include "exporter/ledger/schema.h"
#include "exporter/usage/feed.h"

namespace batchsight {

absl::Time TimeOf(double unix_seconds) { return absl::UnixEpoch() + absl::Seconds(unix_seconds); }

double StartOf(absl::CivilSecond local, absl::TimeZone zone) {
  return static_cast<double>(absl::ToUnixSeconds(absl::FromCivil(local, zone)));
}

Span SpanOf(Transaction& transaction) {
  Database& database = transaction.database;
  Span span{RecallNumber(database, kCompleteSince), RecallNumber(database, kAskedUntil)};
  if (span.to) return span;
  span.from = std::max(span.from, database.QueryNumber("SELECT min(end_time) FROM finished_jobs"));
  span.to = database.QueryNumber("SELECT max(end_time) FROM finished_jobs");
  if (!span.to) return {};
  // What ran on after the last record was seen in the listing.
  span.to = std::max(span.to, database.QueryNumber("SELECT max(last_seen) FROM running_jobs"));
  return span;
}

Coverage CoverageOf(Transaction& transaction, double from, double to, absl::TimeZone zone) {
  const Span span = SpanOf(transaction);
  if (!span.from || !span.to || *span.from >= to || *span.to < from) return {};
  const double first = std::max(from, *span.from);
  const double last = std::min(to, *span.to);
  Coverage coverage{{first, last}, (last - first) / (to - from)};

  // From record to record, since a wrong date can make a span of any length.
  absl::CivilDay day = absl::ToCivilDay(TimeOf(first), zone);
  if (StartOf(day, zone) < first) ++day;
  while (StartOf(day, zone) < last) {
    const Instant next = transaction.database.QueryNumber(
        "SELECT min(end_time) FROM finished_jobs WHERE end_time >= ?", StartOf(day, zone));
    const absl::CivilDay busy = absl::ToCivilDay(TimeOf(std::min(last, next.value_or(last))), zone);
    coverage.days_without_jobs += static_cast<int>(busy - day);
    day = busy + 1;
  }
  return coverage;
}

}  // namespace batchsight
