#include <cstddef>
#include <cstdint>
#include <string_view>

#include "scrapers/energy/formats.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  batchsight::energy::ParseCrayEnergy(text);
  batchsight::energy::ParseDcmiPower(text).IgnoreError();
  return 0;
}
