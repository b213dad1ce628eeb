#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "scrapers/gpu/nvidia_smi.h"
#include "scrapers/gpu/rocm_smi.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  batchsight::gpu::ParseNvidiaXml(text).IgnoreError();
  batchsight::gpu::ParseRocmJson(text).IgnoreError();
  std::vector<batchsight::Gpu> gpus = {{.index = "0"}, {.index = "0", .mig = "1"}};
  batchsight::gpu::NameSlices(text, gpus);
  batchsight::gpu::AddRocmProcesses(text, gpus);
  return 0;
}
