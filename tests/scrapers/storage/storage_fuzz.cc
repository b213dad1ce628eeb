#include <cstddef>
#include <cstdint>
#include <string_view>

#include "scrapers/storage/formats.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  batchsight::storage::ParseNfsDevices(text);
  batchsight::storage::ParseNfsMounts(text);
  batchsight::storage::ParseLustreStats(text);
  return 0;
}
