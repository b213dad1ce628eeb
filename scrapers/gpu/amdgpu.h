#pragma once

#include <string>
#include <vector>

#include "scrapers/host/kernel_files.h"
#include "scrapers/model/gpu.h"
#include "scrapers/model/parsed.h"

namespace batchsight::gpu {

// Those of the AMD cards at `addresses` that the amdgpu driver shows in `sys`, which is /sys. A
// card in several compute partitions is followed by them, as slices.
//
// Call it only in a child process. The driver answers these reads, and they can hang.
Parsed<Gpu> ReadAmdgpu(const Directory& sys, const std::vector<std::string>& addresses);

}  // namespace batchsight::gpu
