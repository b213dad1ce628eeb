#pragma once

#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "scrapers/text/values.h"

namespace batchsight::lsf {

// Reads one line of lsb.acct from left to right. Older releases write fewer fields, so past the
// end of the line text is empty and numbers are -1, LSF's own mark for none.
class Tokens {
 public:
  explicit Tokens(std::string_view line) : rest_(line) {}

  bool ran_out() const { return ran_out_; }
  // A quote was left open, or a number was not one.
  bool damaged() const { return damaged_; }

  // Without its quotes; those inside stay doubled.
  std::string_view Raw() {
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
    if (rest_.empty()) {
      ran_out_ = true;
      return {};
    }
    if (rest_.front() != '"') {
      size_t end = 1;
      while (end < rest_.size() && rest_[end] != ' ') ++end;
      return Take(end);
    }
    size_t end = rest_.find('"', 1);
    while (end != kNone && rest_.substr(end + 1).starts_with('"')) end = rest_.find('"', end + 2);
    if (end != kNone) return Take(end + 1).substr(1, end - 1);
    damaged_ = true;
    rest_ = {};
    return {};
  }

  std::string Text() {
    const std::string_view raw = Raw();
    if (raw.find('"') == kNone) return std::string(raw);
    std::string text;
    for (size_t at = 0; at < raw.size(); at += raw[at] == '"' ? 2 : 1) text += raw[at];
    return text;
  }

  int64_t Integer() {
    const std::string_view raw = Raw();
    if (ran_out_) return -1;
    int64_t value = -1;
    const auto [stop, error] = std::from_chars(raw.data(), raw.data() + raw.size(), value);
    if (error != std::errc() || stop != raw.data() + raw.size()) damaged_ = true;
    return value;
  }

  // Unknown where LSF wrote -1.
  Amount Count() { return ParseCount(Raw()); }

  void Skip(int tokens) {
    for (; tokens > 0; --tokens) Raw();
  }

  // A count, then that many groups of `width` tokens.
  void SkipList(int width) {
    for (int64_t left = Integer(); left > 0 && !ran_out_; --left) Skip(width);
  }

  // A count, then that many tokens.
  std::vector<std::string_view> List() {
    std::vector<std::string_view> items;
    for (int64_t left = Integer(); left > 0 && !ran_out_; --left) items.push_back(Raw());
    return items;
  }

 private:
  static constexpr size_t kNone = std::string_view::npos;

  std::string_view Take(size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    rest_.remove_prefix(length);
    return taken;
  }

  std::string_view rest_;
  bool ran_out_ = false;
  bool damaged_ = false;
};

}  // namespace batchsight::lsf
