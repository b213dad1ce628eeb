#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace batchsight {

// Valid UTF-8 of at most `max_bytes`, cut between characters. Each invalid byte, and each control
// character but the newline, becomes U+FFFD, so that the text cannot steer a terminal.
std::string RepairText(std::string_view text, size_t max_bytes);

// True only if RepairText would change nothing; a quick test for the common case.
bool IsShortPlainText(std::string_view text, size_t max_bytes);

// RepairText, escaped and in double quotes: a string for JSON or logfmt.
std::string QuoteText(std::string_view text, size_t max_bytes);

}  // namespace batchsight
