#include "exporter/http/document.h"

#include <libdeflate.h>

#include <mutex>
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

// Only for what Gzip made, whose last four bytes are the length of the text, lowest first.
std::string Gunzip(std::string_view packed) {
  size_t size = 0;
  for (size_t i = 1; i <= 4; ++i)
    size = size << 8 | static_cast<uint8_t>(packed[packed.size() - i]);
  std::string text(size, '\0');
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)>
      decompressor(libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  libdeflate_gzip_decompress(decompressor.get(), packed.data(), packed.size(), text.data(), size,
                             nullptr);
  return text;
}

}  // namespace

SharedDocument PlainText(int status, std::string body) {
  return std::make_shared<Document>(Document{status, "text/plain; charset=utf-8", std::move(body)});
}

SharedDocument Compressed(std::string_view content_type, std::string_view body) {
  return std::make_shared<Document>(Document{200, std::string(content_type), Gzip(body), true});
}

SharedDocument Uncompressed(const SharedDocument& document) {
  static std::mutex mutex;
  static std::weak_ptr<const Document> last_source;
  static std::weak_ptr<const Document> last_result;
  if (!document->is_gzip) return document;
  const std::lock_guard lock(mutex);
  SharedDocument result = last_source.lock() == document ? last_result.lock() : nullptr;
  if (!result)
    result = std::make_shared<Document>(
        Document{document->status, document->content_type, Gunzip(document->body)});
  last_source = document;
  last_result = result;
  return result;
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
