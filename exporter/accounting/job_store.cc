#include "exporter/accounting/job_store.h"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <string>

#include "exporter/ledger/amounts_text.h"
#include "exporter/ledger/schema.h"
#include "fmt/format.h"
#include "scrapers/text/strings.h"

namespace batchsight {
namespace {

constexpr int kMostDeletedAtOnce = 200'000;
// A task's record comes from another host, whose clock may differ.
constexpr double kClockSlack = 60;

// The column `part` is the last of the key. It holds the name of a part, nothing for an attempt, or
// this mark and more for a further attempt with the same times. The mark sorts before any name.
constexpr char kRerunMark = '\x1f';
constexpr int kPartColumn = 4;
constexpr int kOwnerIdColumn = 5;
constexpr int kChecksumColumn = 28;

// In the order of the columns `other_peaks` and `measured`.
constexpr std::array kOtherPeaks = {&FinishedJob::memory_bound_bytes, &FinishedJob::peak_gpus_busy,
                                    &FinishedJob::peak_gpu_memory_bytes};
constexpr std::array kMeasuredFigures = {&MeasuredUse::peak_cpus,
                                         &MeasuredUse::peak_memory_bytes,
                                         &MeasuredUse::node_peak_memory_bytes,
                                         &MeasuredUse::seconds_on_nodes,
                                         &MeasuredUse::gpu_seconds,
                                         &MeasuredUse::gpu_used_seconds,
                                         &MeasuredUse::gpus_used,
                                         &MeasuredUse::oom_kills,
                                         &MeasuredUse::outside_cpu_seconds,
                                         &MeasuredUse::energy_joules,
                                         &MeasuredUse::metered_seconds,
                                         &MeasuredUse::meters,
                                         &MeasuredUse::blocking_cpu_seconds,
                                         &MeasuredUse::blocking_gpu_seconds};

template <typename Whole, size_t kSize>
std::string FiguresText(const Whole& whole, const std::array<Amount Whole::*, kSize>& members) {
  std::array<Amount, kSize> figures;
  std::ranges::transform(members, figures.begin(), [&](auto member) { return whole.*member; });
  return AmountsText(figures);
}

template <typename Whole, size_t kSize>
void ReadFigures(std::string_view text, const std::array<Amount Whole::*, kSize>& members,
                 Whole& whole) {
  const std::vector<Amount> figures = ParseAmounts(text);
  for (size_t i = 0; i < kSize; ++i) whole.*members[i] = i < figures.size() ? figures[i] : Amount();
}

Instant KnownTime(Amount time) { return time == 0 ? std::nullopt : time; }

std::optional<int> Whole(Amount number) {
  return number ? std::optional(static_cast<int>(*number)) : std::nullopt;
}

Outcome OutcomeNamed(std::string_view name) {
  const auto* found = std::ranges::find(kOutcomes, name, [](Outcome each) { return Name(each); });
  return found == kOutcomes.end() ? Outcome::kFailed : *found;
}

// Of what the counters take from a record. It is part of format 2, as is the order of Outcome.
double ChecksumOf(const FinishedJob& job, OwnerId owner) {
  const Resources& held = job.resources;
  const auto figures = std::to_array<Amount>(
      {owner, static_cast<int>(job.outcome), job.tasks, held.cpus, held.gpus, held.memory_bytes,
       held.nodes, job.cpu_seconds, job.peak_memory_bytes, job.energy_joules, job.billing_rate,
       job.submit_time.value_or(0), job.eligible_time, job.start_time.value_or(0), job.end_time,
       job.run_seconds, job.time_limit_seconds});
  std::array<double, figures.size()> numbers{};
  // Adding 0 turns -0 into 0, as SQLite does.
  std::ranges::transform(figures, numbers.begin(),
                         [](Amount each) { return each.value_or(-1) + 0.0; });
  return static_cast<double>(
      crc32_z(0, reinterpret_cast<const Bytef*>(numbers.data()), sizeof numbers));
}

// `job` is reused, to keep its storage.
void ReadRecord(const Owners& owners, const Rows& rows, FinishedJob& job) {
  job.end_time = rows.Number(0).value_or(0);
  job.id = rows.Text(1);
  job.submit_time = KnownTime(rows.Number(2));
  job.start_time = KnownTime(rows.Number(3));
  job.part = rows.Text(kPartColumn);
  if (job.part.starts_with(kRerunMark)) job.part.clear();
  job.owner = *owners.Get(rows.Integer(kOwnerIdColumn));
  job.outcome = OutcomeNamed(rows.Text(6));
  job.native_outcome = rows.Text(7);
  job.exit_code = Whole(rows.Number(8));
  job.signal = Whole(rows.Number(9));
  job.raw_id = rows.Text(10);
  job.array_id = rows.Text(11);
  job.name = rows.Text(12);
  job.nodes.clear();
  for (const std::string_view node : Words(rows.Text(13), ",")) job.nodes.emplace_back(node);
  job.resources = {rows.Number(14), rows.Number(15), rows.Number(16), rows.Number(17)};
  job.cpu_seconds = rows.Number(18);
  job.peak_memory_bytes = rows.Number(19);
  job.energy_joules = rows.Number(20);
  job.billing_rate = rows.Number(21);
  job.eligible_time = rows.Number(22);
  job.run_seconds = rows.Number(23);
  job.time_limit_seconds = rows.Number(24);
  job.attempt = rows.NumberIfAny(25);
  job.tasks = static_cast<int64_t>(rows.NumberIfAny(26).value_or(1));
  job.is_provisional = rows.NumberIfAny(27) == 1;
  ReadFigures(rows.TextIfAny(29), kOtherPeaks, job);
  job.memory_resource = rows.TextIfAny(30);
  job.measured = ParseMeasured(rows.TextIfAny(31));
  job.shares_energy = rows.NumberIfAny(32) == 1;
}

void ReadRecord(const Owners& owners, const Rows& rows, StoredRecord& record) {
  ReadRecord(owners, rows, record.job);
  record.owner = rows.Integer(kOwnerIdColumn);
  record.key = rows.Text(kPartColumn);
  const Amount checksum = rows.NumberIfAny(kChecksumColumn);
  record.is_altered = checksum && checksum != ChecksumOf(record.job, record.owner);
}

void VisitAll(const Owners& owners, Rows rows, const VisitFinished& visit) {
  FinishedJob job;
  while (rows.Next()) {
    ReadRecord(owners, rows, job);
    visit(job, rows.Integer(kOwnerIdColumn));
  }
}

void VisitWhile(const Owners& owners, Rows rows,
                const std::function<bool(const FinishedJob&)>& visit) {
  FinishedJob job;
  while (rows.Next()) {
    ReadRecord(owners, rows, job);
    if (!visit(job)) return;
  }
}

void AppendAll(const Owners& owners, Rows rows, std::vector<StoredRecord>& records) {
  while (rows.Next()) ReadRecord(owners, rows, records.emplace_back());
}

// What the keys of all versions of a rerun begin with.
std::string RerunPrefix(const FinishedJob& job) {
  return MayRunAgain(job.outcome) ? fmt::format("{}{}/", kRerunMark, job.end_time)
                                  : fmt::format("{}last/", kRerunMark);
}

bool InsertRecord(Database& database, const FinishedJob& job, OwnerId owner, std::string_view key) {
  std::string nodes;
  for (const std::string& node : job.nodes) nodes.append(nodes.empty() ? "" : ",").append(node);
  const Resources& held = job.resources;
  return database.Execute(
             "INSERT OR IGNORE INTO finished_jobs VALUES "
             "(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, "
             "?, ?, ?, ?, ?)",
             job.end_time, job.id, job.submit_time.value_or(0), job.start_time.value_or(0), key,
             owner, Name(job.outcome), job.native_outcome, job.exit_code, job.signal, job.raw_id,
             job.array_id, job.name, nodes, held.cpus, held.gpus, held.memory_bytes, held.nodes,
             job.cpu_seconds, job.peak_memory_bytes, job.energy_joules, job.billing_rate,
             job.eligible_time, job.run_seconds, job.time_limit_seconds, job.attempt, job.tasks,
             job.is_provisional, ChecksumOf(job, owner), FiguresText(job, kOtherPeaks),
             job.memory_resource, MeasuredText(job.measured), job.shares_energy) > 0;
}

}  // namespace

std::string MeasuredText(const MeasuredUse& measured) {
  return FiguresText(measured, kMeasuredFigures);
}

MeasuredUse ParseMeasured(std::string_view text) {
  MeasuredUse measured;
  ReadFigures(text, kMeasuredFigures, measured);
  return measured;
}

bool MayRunAgain(Outcome outcome) {
  return outcome == Outcome::kRequeued || outcome == Outcome::kNodeFailure ||
         outcome == Outcome::kPreempted;
}

bool StoreFinished(Transaction& transaction, const FinishedJob& job, OwnerId owner) {
  return InsertRecord(transaction.database, job, owner, job.part);
}

bool StoreRerun(Transaction& transaction, const FinishedJob& job, OwnerId owner) {
  return InsertRecord(transaction.database, job, owner,
                      fmt::format("{}{}", RerunPrefix(job), job.attempt.value_or(0)));
}

void ReplaceFinished(Transaction& transaction, const StoredRecord& old, const FinishedJob& job,
                     OwnerId owner) {
  DeleteFinished(transaction, old);
  const bool keeps_key = !old.key.starts_with(kRerunMark) && StoreFinished(transaction, job, owner);
  if (!keeps_key) StoreRerun(transaction, job, owner);
}

bool DeleteFinished(Transaction& transaction, const StoredRecord& record) {
  const FinishedJob& job = record.job;
  return transaction.database.Execute(
             "DELETE FROM finished_jobs WHERE id = ? AND submit_time = ? AND start_time = ? AND "
             "part = ?",
             job.id, job.submit_time.value_or(0), job.start_time.value_or(0), record.key) > 0;
}

std::vector<StoredRecord> WithSameTimes(const ReadTransaction& transaction,
                                        const FinishedJob& job) {
  std::vector<StoredRecord> records;
  const auto add = [&](const std::string& first, const std::string& last) {
    AppendAll(transaction.owners,
              transaction.database.Query(
                  "SELECT * FROM finished_jobs INDEXED BY attempts "
                  "WHERE id = ? AND submit_time = ? AND start_time = ? AND part BETWEEN ? AND ?",
                  job.id, job.submit_time.value_or(0), job.start_time.value_or(0), first, last),
              records);
  };
  if (job.part.empty()) {
    const std::string prefix = RerunPrefix(job);
    add(prefix, prefix + '~');
  }
  add(job.part, job.part);
  return records;
}

std::vector<StoredRecord> WithSameSubmission(const ReadTransaction& transaction,
                                             std::string_view id, Instant submit_time) {
  std::vector<StoredRecord> records;
  AppendAll(transaction.owners,
            transaction.database.Query(
                "SELECT * FROM finished_jobs INDEXED BY attempts WHERE id = ? AND submit_time = ?",
                id, submit_time.value_or(0)),
            records);
  return records;
}

std::vector<StoredRecord> WithId(const ReadTransaction& transaction, std::string_view id) {
  std::vector<StoredRecord> records;
  AppendAll(transaction.owners,
            transaction.database.Query(
                "SELECT * FROM finished_jobs INDEXED BY attempts WHERE id = ?", id),
            records);
  return records;
}

void ForEachStored(const ReadTransaction& transaction, double from, double to,
                   const std::function<void(const StoredRecord&)>& visit) {
  Rows rows = transaction.database.Query(
      "SELECT * FROM finished_jobs WHERE end_time >= ? AND end_time < ? ORDER BY end_time", from,
      to);
  StoredRecord record;
  while (rows.Next()) {
    ReadRecord(transaction.owners, rows, record);
    visit(record);
  }
}

void ForEachEndedSince(const ReadTransaction& transaction, double time,
                       const VisitFinished& visit) {
  VisitAll(transaction.owners,
           transaction.database.Query(
               "SELECT * FROM finished_jobs WHERE end_time >= ? ORDER BY end_time", time),
           visit);
}

void VisitEndedSince(const ReadTransaction& transaction, double time, int64_t skipped,
                     const std::function<bool(const FinishedJob&)>& visit) {
  VisitWhile(
      transaction.owners,
      transaction.database.Query(
          "SELECT * FROM finished_jobs WHERE end_time >= ? ORDER BY end_time LIMIT -1 OFFSET ?",
          time, skipped),
      visit);
}

void VisitLatest(const ReadTransaction& transaction, double since,
                 const std::function<bool(const Owner&)>& is_wanted,
                 const std::function<bool(const FinishedJob&)>& visit) {
  Database& database = transaction.database;
  std::string ids;
  for (OwnerId id = 0; id < transaction.owners.count(); ++id) {
    if (is_wanted(*transaction.owners.Get(id)))
      ids += fmt::format("{}{}", ids.empty() ? "" : ",", id);
  }
  if (ids.empty()) return;
  VisitWhile(transaction.owners,
             database.Query(
                 "SELECT * FROM finished_jobs WHERE end_time >= ? AND owner IN (SELECT value FROM "
                 "json_each(?)) ORDER BY end_time DESC",
                 since, fmt::format("[{}]", ids)),
             [&](const FinishedJob& job) { return !job.part.empty() || visit(job); });
}

void ForEachAttempt(const ReadTransaction& transaction, std::string_view id,
                    const VisitFinished& visit) {
  VisitAll(transaction.owners,
           transaction.database.Query("SELECT * FROM finished_jobs WHERE id = ?", id), visit);
}

void ForEachTask(const ReadTransaction& transaction, std::string_view array_id,
                 const VisitFinished& visit) {
  // '`' is the character after '_'.
  VisitAll(transaction.owners,
           transaction.database.Query(
               "SELECT * FROM finished_jobs WHERE id > ?1 || '_' AND id < ?1 || '`' ORDER BY id",
               array_id),
           visit);
}

Amount PartCpuSeconds(const ReadTransaction& transaction, const FinishedJob& job) {
  if (!job.start_time) return std::nullopt;
  return transaction.database.QueryNumber(
      "SELECT sum(cpu_seconds) FROM finished_jobs INDEXED BY attempts "
      "WHERE id = ? AND part >= ' ' AND start_time BETWEEN ? AND ?",
      job.id, *job.start_time - kClockSlack, job.end_time);
}

FinishedJob WithParts(const ReadTransaction& transaction, FinishedJob job) {
  if (const Amount parts = PartCpuSeconds(transaction, job))
    job.cpu_seconds = job.cpu_seconds.value_or(0) + *parts;
  return job;
}

void JudgeMigratedEnergy(Transaction& transaction,
                         const std::function<bool(const FinishedJob&)>& held_whole_nodes) {
  Database& database = transaction.database;
  if (!RecallNumber(database, "has_migrated_energy")) return;
  ForEachEndedSince(transaction, -HUGE_VAL, [&](const FinishedJob& job, OwnerId) {
    if (!job.shares_energy || !held_whole_nodes(job)) return;
    database.Execute("UPDATE finished_jobs SET shares_energy = 0 WHERE end_time = ? AND id = ?",
                     job.end_time, job.id);
  });
  database.Execute("DELETE FROM facts WHERE name = 'has_migrated_energy'");
}

Instant EarliestStart(const ReadTransaction& transaction) {
  return transaction.database.QueryNumber(
      "SELECT min(start) FROM (SELECT min(end_time, iif(start_time, start_time, "
      "end_time - ifnull(run_seconds, 0))) AS start FROM finished_jobs "
      "UNION ALL SELECT start_time FROM running_jobs)");
}

Instant NewestEnd(Database& database) {
  return database.QueryNumber("SELECT max(end_time) FROM finished_jobs");
}

Instant LastEndUntil(Database& database, double time) {
  return database.QueryNumber("SELECT max(end_time) FROM finished_jobs WHERE end_time <= ?", time);
}

Instant FirstEndSince(Database& database, double time) {
  return database.QueryNumber("SELECT min(end_time) FROM finished_jobs WHERE end_time >= ?", time);
}

Instant EndOfNewest(Database& database, int count, double time) {
  return database.QueryNumber(
      "SELECT end_time FROM finished_jobs WHERE end_time >= ? ORDER BY end_time DESC "
      "LIMIT 1 OFFSET ?",
      time, count);
}

Instant DeleteEndedBefore(Transaction& transaction, double time) {
  Database& database = transaction.database;
  const Instant last = database.QueryNumber(
      "SELECT max(end_time) FROM "
      "(SELECT end_time FROM finished_jobs WHERE end_time < ? ORDER BY end_time LIMIT ?)",
      time, kMostDeletedAtOnce);
  if (last) database.Execute("DELETE FROM finished_jobs WHERE end_time <= ?", last);
  return last;
}

}  // namespace batchsight
