#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"

// Debian's Abseil has a string_view of its own that does not convert to the standard one. We use
// the standard one, these adapters, and fmt::format in place of absl::StrCat.
namespace batchsight {

inline absl::string_view ToAbsl(std::string_view text) { return {text.data(), text.size()}; }
inline std::string_view ToStd(absl::string_view text) { return {text.data(), text.size()}; }

// What a search for text returns when there is none.
inline constexpr size_t kNone = std::string_view::npos;

inline std::string_view MessageOf(const absl::Status& status) { return ToStd(status.message()); }

inline std::string_view Trim(std::string_view text) {
  return ToStd(absl::StripAsciiWhitespace(ToAbsl(text)));
}

inline std::string Lower(std::string_view text) { return absl::AsciiStrToLower(ToAbsl(text)); }

inline bool EqualsIgnoreCase(std::string_view a, std::string_view b) {
  return absl::EqualsIgnoreCase(ToAbsl(a), ToAbsl(b));
}

inline bool Contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// Removes the text up to the next `separator`, and the separator, from `text`; returns that text.
inline std::string_view TakeUntil(std::string_view& text, char separator) {
  const size_t end = text.find(separator);
  const std::string_view taken = text.substr(0, end);
  text.remove_prefix(end == kNone ? text.size() : end + 1);
  return taken;
}

// Removes `prefix` from `text`, and says whether it was there.
inline bool TakePrefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// Keeps empty pieces, so that columns stay in place.
inline std::vector<std::string_view> Split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (const absl::string_view piece : absl::StrSplit(ToAbsl(text), separator)) {
    pieces.push_back(ToStd(piece));
  }
  return pieces;
}

// The pieces that are not empty, between any of `separators`.
inline std::vector<std::string_view> Words(std::string_view text,
                                           std::string_view separators = " \t\r\n") {
  std::vector<std::string_view> words;
  for (const absl::string_view word :
       absl::StrSplit(ToAbsl(text), absl::ByAnyChar(ToAbsl(separators)), absl::SkipEmpty())) {
    words.push_back(ToStd(word));
  }
  return words;
}

}  // namespace batchsight
