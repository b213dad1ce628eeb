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

// Adds up the budgets that differ only in their partition.
std::vector<Allocation> SumByHolder(std::vector<Allocation> allocations);

// The GrpTRESMins limits in the reply of `scontrol -o show assoc_mgr flags=assoc,qos`.
// Fails with Unimplemented where there is no accounting.
absl::StatusOr<Parsed<Allocation>> ParseAllocations(std::string_view text);

}  // namespace batchsight::slurm
