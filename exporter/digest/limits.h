#pragma once

#include <string>
#include <vector>

#include "exporter/accounting/summary.h"
#include "exporter/report/terms.h"
#include "exporter/snapshot/snapshot.h"

namespace batchsight::digest {

// A budget or a quota that is running out.
struct NearLimit {
  Owner holder;  // It counts the jobs that have every field that is set here.
  double used_share = 0;
  std::string sentence;
};

// Those of which at least `share` is used, the fullest first. `snapshot` gives the scheduler's own
// budgets and the disk quotas.
std::vector<NearLimit> NearLimits(const std::vector<BudgetSpend>& budgets, const Snapshot& snapshot,
                                  double share, const LabelPolicy& labels, double now,
                                  absl::TimeZone zone);

}  // namespace batchsight::digest
