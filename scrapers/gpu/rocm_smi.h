#pragma once

#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "scrapers/model/gpu.h"
#include "scrapers/model/parsed.h"

namespace batchsight::gpu {

// `rocm-smi --json` with any --show options.
absl::StatusOr<Parsed<Gpu>> ParseRocmJson(std::string_view text);

// Adds the processes of `rocm-smi --showpidgpus`, which has no JSON form.
void AddRocmProcesses(std::string_view text, std::vector<Gpu>& gpus);

}  // namespace batchsight::gpu
