#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "scrapers/model/gpu.h"

// The parent's side of the child process that runs SampleNvml.
namespace batchsight::gpu {

// The targets for NVIDIA's cards and slices among `gpus`, each once.
std::vector<std::string> NvmlTargets(const std::vector<Gpu>& gpus);

// Fills in the driver's energy counter and the activity from the child's output.
void AddNvmlSamples(std::string_view text, std::vector<Gpu>& gpus);

}  // namespace batchsight::gpu
