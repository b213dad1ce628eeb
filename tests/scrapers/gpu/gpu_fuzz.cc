#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "scrapers/gpu/amdgpu_lines.h"
#include "scrapers/gpu/nvidia_smi.h"
#include "scrapers/gpu/nvml_samples.h"
#include "scrapers/gpu/rocm_smi.h"
#include "scrapers/gpu/xid_log.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  batchsight::gpu::ParseNvidiaXml(text).IgnoreError();
  batchsight::gpu::ParseAmdgpuLines(text).IgnoreError();
  batchsight::gpu::ParseRocmJson(text).IgnoreError();
  std::vector<batchsight::Gpu> gpus = {{.index = "0"}, {.index = "0", .mig = "1"}};
  batchsight::gpu::NameSlices(text, gpus);
  batchsight::gpu::AddRocmProcesses(text, gpus);
  gpus = {{.index = "0", .uuid = "GPU-a"}, {.index = "0", .mig = "1", .instance_id = 2}};
  batchsight::gpu::AddNvmlSamples(text, gpus);
  batchsight::gpu::ParseXidRecord(text);
  return 0;
}
