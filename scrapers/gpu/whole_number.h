#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace batchsight::gpu {

inline std::optional<int> ParseWholeNumber(std::string_view text) {
  int number = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  return error == std::errc() && stop == end && number >= 0 ? std::optional(number) : std::nullopt;
}

}  // namespace batchsight::gpu
