#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "exporter/http/document.h"
#include "exporter/http/passwords.h"

// The request headers that we read ourselves. No password has this hash.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using batchsight::Passwords;
  static const Passwords passwords(
      std::map<std::string, std::string>{{"a", "$2b$04$" + std::string(53, '.')}});
  const std::string header(reinterpret_cast<const char*>(data), size);
  batchsight::AcceptsGzip(header);
  if (passwords.Check("Basic " + header) == Passwords::Verdict::kRight) std::abort();
  return 0;
}
