#include <cstddef>
#include <cstdint>

#include "scrapers/ganglia/gmond_xml.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  batchsight::ganglia::ParseGmondXml({reinterpret_cast<const char*>(data), size}, "").IgnoreError();
  return 0;
}
