#include "scrapers/text/repair.h"

#include <utf8proc.h>

#include <algorithm>

#include "absl/strings/str_replace.h"

namespace batchsight {

std::string RepairText(std::string_view text, size_t max_bytes) {
  std::string repaired;
  while (!text.empty()) {
    utf8proc_int32_t code_point = 0;
    const utf8proc_ssize_t length =
        utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                         static_cast<utf8proc_ssize_t>(text.size()), &code_point);
    const size_t used = length > 0 ? static_cast<size_t>(length) : 1;
    const bool keep =
        length > 0 && (code_point == '\n' || utf8proc_category(code_point) != UTF8PROC_CATEGORY_CC);
    const std::string_view character = keep ? text.substr(0, used) : "\uFFFD";
    if (repaired.size() + character.size() > max_bytes) break;
    repaired += character;
    text.remove_prefix(used);
  }
  return repaired;
}

bool IsShortPlainText(std::string_view text, size_t max_bytes) {
  return text.size() <= max_bytes &&
         std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
}

std::string QuoteText(std::string_view text, size_t max_bytes) {
  return '"' +
         absl::StrReplaceAll(RepairText(text, max_bytes),
                             {{"\\", "\\\\"}, {"\"", "\\\""}, {"\n", "\\n"}}) +
         '"';
}

}  // namespace batchsight
