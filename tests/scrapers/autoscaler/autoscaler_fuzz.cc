#include <cstdint>

#include "scrapers/autoscaler/event_lines.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  batchsight::autoscaler::ParseEventLines({reinterpret_cast<const char*>(data), size});
  return 0;
}
