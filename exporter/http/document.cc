#include "exporter/http/document.h"

#include <libdeflate.h>

#include <utility>

#include "scrapers/text/strings.h"
#include "scrapers/text/values.h"

namespace batchsight {
namespace {

std::string Gzip(std::string_view text) {
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
      libdeflate_alloc_compressor(1), libdeflate_free_compressor);
  const size_t bound = libdeflate_gzip_compress_bound(compressor.get(), text.size());
  // Left uninitialised, so that the unused nine tenths are never paged in.
  const auto buffer = std::make_unique_for_overwrite<char[]>(bound);
  return {buffer.get(), libdeflate_gzip_compress(compressor.get(), text.data(), text.size(),
                                                 buffer.get(), bound)};
}

}  // namespace

SharedDocument PlainText(int status, std::string body) {
  return std::make_shared<Document>(Document{status, "text/plain; charset=utf-8", std::move(body)});
}

SharedDocument Compressed(std::string_view content_type, std::string body) {
  std::string gzip_body = Gzip(body);
  return std::make_shared<Document>(
      Document{200, std::string(content_type), std::move(body), std::move(gzip_body)});
}

bool AcceptsGzip(std::string_view header) {
  for (const std::string_view coding : Split(header, ',')) {
    const std::vector<std::string_view> parts = Words(coding, " \t;=");
    if (parts.empty() || !EqualsIgnoreCase(parts.front(), "gzip")) continue;
    return parts.size() < 3 || ParseCount(parts[2]) != 0;
  }
  return false;
}

}  // namespace batchsight
