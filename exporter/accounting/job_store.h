#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "exporter/ledger/transaction.h"
#include "scrapers/model/finished_job.h"

// The ledger's table of finished jobs.
namespace batchsight {

using VisitFinished = std::function<void(const FinishedJob& job, OwnerId owner)>;

struct StoredRecord {
  FinishedJob job;
  OwnerId owner = kNobody;
  std::string key;          // Tells it from others with the same id, submit time and start.
  bool is_altered = false;  // By another program, so that the counters never saw these figures.
};

// As the column `measured` holds it.
std::string MeasuredText(const MeasuredUse& measured);
MeasuredUse ParseMeasured(std::string_view text);

// Whether another attempt of the same job may follow.
bool MayRunAgain(Outcome outcome);

// False, changing nothing, if a record with the same id, submit time, start and part is there.
bool StoreFinished(Transaction& transaction, const FinishedJob& job, OwnerId owner);
// Stores another attempt beside such a record.
bool StoreRerun(Transaction& transaction, const FinishedJob& job, OwnerId owner);
void ReplaceFinished(Transaction& transaction, const StoredRecord& old, const FinishedJob& job,
                     OwnerId owner);
// False if it has gone already.
bool DeleteFinished(Transaction& transaction, const StoredRecord& record);

// The records that might be versions of `job` in a log, and of a job in a database.
std::vector<StoredRecord> WithSameTimes(const ReadTransaction& transaction, const FinishedJob& job);
std::vector<StoredRecord> WithSameSubmission(const ReadTransaction& transaction,
                                             std::string_view id, Instant submit_time);

std::vector<StoredRecord> WithId(const ReadTransaction& transaction, std::string_view id);

// Those that ended in [from, to), in order of end time.
void ForEachStored(const ReadTransaction& transaction, double from, double to,
                   const std::function<void(const StoredRecord&)>& visit);

// Each visits records with a `part` too. The first two go in order of end time, and the last
// in order of id.
void ForEachEndedSince(const ReadTransaction& transaction, double time, const VisitFinished& visit);
// It leaves out the first `skipped`, and ends when `visit` returns false.
void VisitEndedSince(const ReadTransaction& transaction, double time, int64_t skipped,
                     const std::function<bool(const FinishedJob&)>& visit);
// Latest first, without parts, until `visit` returns false. Skipping an owner's records is cheap.
void VisitLatest(const ReadTransaction& transaction, double since,
                 const std::function<bool(const Owner&)>& is_wanted,
                 const std::function<bool(const FinishedJob&)>& visit);
void ForEachAttempt(const ReadTransaction& transaction, std::string_view id,
                    const VisitFinished& visit);
void ForEachTask(const ReadTransaction& transaction, std::string_view array_id,
                 const VisitFinished& visit);

// The CPU time in the records that are parts of `job`; unknown if there are none.
Amount PartCpuSeconds(const ReadTransaction& transaction, const FinishedJob& job);

// `job` with that CPU time added to its own.
FinishedJob WithParts(const ReadTransaction& transaction, FinishedJob job);

// The migration to format 3 takes all of Slurm's energy figures to be shared. Once, this keeps
// those of the jobs that `held_whole_nodes`.
void JudgeMigratedEnergy(Transaction& transaction,
                         const std::function<bool(const FinishedJob&)>& held_whole_nodes);

// When the earliest of the stored and the running jobs began.
Instant EarliestStart(const ReadTransaction& transaction);

// The ends of stored records.
Instant NewestEnd(Database& database);
Instant LastEndUntil(Database& database, double time);
Instant FirstEndSince(Database& database, double time);
// The end from which on there are `count` records, unless there are fewer since `time`.
Instant EndOfNewest(Database& database, int count, double time);

// Deletes a bounded number of the records that ended before `time`, oldest first. Returns the end
// of the last one deleted.
Instant DeleteEndedBefore(Transaction& transaction, double time);

}  // namespace batchsight
