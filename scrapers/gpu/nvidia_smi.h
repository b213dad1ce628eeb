#pragma once

#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "scrapers/model/gpu.h"
#include "scrapers/model/parsed.h"

namespace batchsight::gpu {

// `nvidia-smi -q -x`. Each card is followed by its MIG slices.
absl::StatusOr<Parsed<Gpu>> ParseNvidiaXml(std::string_view text);

// Gives MIG slices their UUID and profile, which only `nvidia-smi -L` prints.
void NameSlices(std::string_view list, std::vector<Gpu>& gpus);

}  // namespace batchsight::gpu
