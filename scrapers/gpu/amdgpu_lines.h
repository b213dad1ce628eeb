#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "scrapers/model/gpu.h"
#include "scrapers/model/parsed.h"

// The text in which the child process that runs ReadAmdgpu hands its result to the parent.
namespace batchsight::gpu {

// Holds only the fields that ReadAmdgpu fills in.
std::string AmdgpuLines(const Parsed<Gpu>& gpus);

absl::StatusOr<Parsed<Gpu>> ParseAmdgpuLines(std::string_view text);

}  // namespace batchsight::gpu
