#include "exporter/tracking/summary_store.h"

#include <cmath>

#include "exporter/accounting/job_store.h"
#include "exporter/accounting/measures.h"
#include "exporter/accounting/usage_recorder.h"

namespace batchsight {
namespace {

// LSF lists times in whole minutes, and Grid Engine's records have those of a node's clock.
constexpr double kStartsDiffer = 60;

JobSummary LoadSummary(const Rows& row) {
  JobSummary summary{.id = row.Text(0),
                     .start_time = row.Number(1).value_or(0),
                     .end_time = row.Number(2),
                     .use = ParseMeasured(row.Text(3))};
  summary.Decode(row.Text(4));
  return summary;
}

// Calls `take` for rows that fit ever better.
void FindRow(const ReadTransaction& transaction, const FinishedJob& record, const auto& take) {
  Rows rows = transaction.database.Query("SELECT * FROM job_summaries WHERE id = ?", record.id);
  double nearest = HUGE_VAL;
  while (rows.Next()) {
    const double start = rows.Number(1).value_or(0);
    const double distance = std::abs(start - record.start_time.value_or(0));
    if (distance >= nearest || !IsSummaryOf(start, rows.Number(2), record)) continue;
    nearest = distance;
    take(rows);
  }
}

// A job that was resized has a record for each size, and one summary for them all.
MeasuredUse PartFor(const ReadTransaction& transaction, const FinishedJob& record,
                    const Rows& summary) {
  MeasuredUse use = ParseMeasured(summary.Text(3));
  if (!use.energy_joules && !(use.blocking_cpu_seconds > 0) && !(use.blocking_gpu_seconds > 0))
    return use;
  const double run = RunSeconds(record).value_or(0);
  const double held = run * record.resources.cpus.value_or(1);
  double others_run = 0;
  double others_held = 0;
  ForEachAttempt(transaction, record.id, [&](const FinishedJob& other, OwnerId) {
    if (other.start_time == record.start_time ||
        !IsSummaryOf(summary.Number(1).value_or(0), summary.Number(2), other)) {
      return;
    }
    others_run += RunSeconds(other).value_or(0);
    others_held += RunSeconds(other).value_or(0) * other.resources.cpus.value_or(1);
  });
  if (others_held == 0) return use;
  use.metered_seconds = Product(use.metered_seconds, run / (run + others_run));
  for (Amount* amount : {&use.energy_joules, &use.blocking_cpu_seconds, &use.blocking_gpu_seconds})
    *amount = Product(*amount, held / (held + others_held));
  return use;
}

}  // namespace

void StoreSummary(Database& database, const StoredSummary& stored) {
  const JobSummary& summary = stored.summary;
  database.Execute("INSERT OR REPLACE INTO job_summaries VALUES (?, ?, ?, ?, ?, ?)", summary.id,
                   summary.start_time, summary.end_time, MeasuredText(summary.Measured()),
                   summary.Encode(), stored.running_state);
}

std::vector<StoredSummary> LoadRunningSummaries(Database& database) {
  std::vector<StoredSummary> summaries;
  Rows rows = database.Query("SELECT * FROM job_summaries WHERE end_time IS NULL");
  while (rows.Next()) summaries.push_back({LoadSummary(rows), std::string(rows.Text(5))});
  return summaries;
}

bool HasSummaries(Database& database) {
  return database.QueryNumber("SELECT 1 FROM job_summaries LIMIT 1").has_value();
}

bool IsSummaryOf(double start_time, Instant end_time, const FinishedJob& record) {
  if (!record.start_time || !record.part.empty()) return false;
  if (std::abs(start_time - *record.start_time) <= 2) return true;
  // Our end is that of the first poll without the job, which may have found the next attempt.
  const double end = end_time.value_or(HUGE_VAL);
  if (std::abs(start_time - *record.start_time) <= kStartsDiffer)
    return start_time < record.end_time && end >= record.end_time - kStartsDiffer &&
           record.end_time - *record.start_time > kStartsDiffer;
  return start_time < *record.start_time && end >= record.end_time &&
         record.end_time - *record.start_time > 2 * kStartsDiffer;
}

std::optional<JobSummary> FindSummary(const ReadTransaction& transaction,
                                      const FinishedJob& record) {
  std::optional<JobSummary> summary;
  FindRow(transaction, record, [&](const Rows& row) { summary = LoadSummary(row); });
  return summary;
}

MeasuredUse FindMeasured(const ReadTransaction& transaction, const FinishedJob& record) {
  MeasuredUse measured;
  FindRow(transaction, record,
          [&](const Rows& row) { measured = PartFor(transaction, record, row); });
  return measured;
}

std::optional<JobSummary> FindSummary(const ReadTransaction& transaction, std::string_view id,
                                      double from, double to) {
  Rows rows = transaction.database.Query(
      "SELECT * FROM job_summaries WHERE id = ? AND start_time BETWEEN ? AND ? "
      "ORDER BY start_time DESC LIMIT 1",
      id, from - kStartsDiffer, to);
  return rows.Next() ? std::optional(LoadSummary(rows)) : std::nullopt;
}

void DeleteOldSummaries(Database& database, double from, double to) {
  database.Execute("DELETE FROM job_summaries WHERE end_time <= ?", DeletedUntil(database));
  database.Execute(
      "DELETE FROM job_summaries WHERE end_time >= ? AND end_time < ? AND NOT EXISTS "
      "(SELECT 1 FROM finished_jobs WHERE finished_jobs.id = job_summaries.id)",
      from, to);
}

}  // namespace batchsight
