#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace batchsight::slurm {

// The number of tasks in "1,3,10-40:4%2", found without expanding it. Empty for anything else,
// such as a list that Slurm has shortened with "...".
std::optional<int64_t> CountArrayTasks(std::string_view ranges);

}  // namespace batchsight::slurm
