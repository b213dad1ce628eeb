#pragma once

#include <functional>
#include <string_view>

#include "exporter/ledger/ledger.h"
#include "scrapers/model/finished_job.h"

// The ledger's table of finished jobs.
namespace batchsight {

using VisitFinished = std::function<void(const FinishedJob& job, OwnerId owner)>;

// False, changing nothing, if this attempt is there already.
bool StoreFinished(Transaction& transaction, const FinishedJob& job, OwnerId owner);

// Each visits records with a `part` too. The first goes in order of end time.
void ForEachEndedSince(Transaction& transaction, double time, const VisitFinished& visit);
void ForEachAttempt(Transaction& transaction, std::string_view id, const VisitFinished& visit);
void ForEachTask(Transaction& transaction, std::string_view array_id, const VisitFinished& visit);

// The CPU time in the records that are parts of `job`; unknown if there are none.
Amount PartCpuSeconds(Transaction& transaction, const FinishedJob& job);

// When the earliest of the stored and the running jobs began.
Instant EarliestStart(Transaction& transaction);

// Deletes a bounded number of the records that ended before `time`, oldest first. Returns the end
// of the last one deleted.
Instant DeleteEndedBefore(Transaction& transaction, double time);

}  // namespace batchsight
