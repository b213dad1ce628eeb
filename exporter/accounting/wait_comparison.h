#pragma once

#include <optional>
#include <span>

#include "exporter/accounting/advice.h"
#include "exporter/accounting/wait_store.h"

// What asking for less would gain. Nothing else works that out. See docs/advice.md.
namespace batchsight {

struct WaitsOfSize {
  JobSize size;  // Only the resources that were compared.
  double jobs = 0;
  double median_seconds = 0;  // In whole minutes.
};

struct WaitComparison {
  WaitsOfSize asked;
  WaitsOfSize needed;
};

// Whether the advice at least halves a request, and raises none.
bool AsksForMuchLess(const Needs& needs);

// `waits` are those of the job's queue. Nothing unless AsksForMuchLess, and there are so many jobs
// and users of each size that the result tells of none of them.
std::optional<WaitComparison> CompareWaits(const Needs& needs, std::span<const PastWait> waits);

}  // namespace batchsight
