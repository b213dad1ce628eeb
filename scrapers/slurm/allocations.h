#pragma once

#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "scrapers/model/allocation.h"
#include "scrapers/model/parsed.h"

namespace batchsight::slurm {

// Each TRES that can be a budget, and its Allocation::pool.
inline constexpr std::pair<std::string_view, std::string_view> kBudgetPools[] = {
    {"cpu", "cpu"}, {"gres/gpu", "gpu"}, {"billing", "billing"}};

// The GrpTRESMins limits in the reply of `scontrol -o show assoc_mgr flags=assoc,qos`. A user's
// limits in several partitions are added up. Fails with Unimplemented where there is no accounting.
absl::StatusOr<Parsed<Allocation>> ParseAllocations(std::string_view text);

}  // namespace batchsight::slurm
