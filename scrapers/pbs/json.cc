// PBS leaves unquoted any text that C can read as a number, such as a job named nan or 1e5, repeats
// keys, and copies invalid UTF-8. A strict parser would refuse the reply or respell the name.

#include <algorithm>
#include <optional>

#include "scrapers/pbs/records.h"
#include "scrapers/text/strings.h"

namespace batchsight::pbs {
namespace {

constexpr int kMaxDepth = 64;

// PBS writes \u only for control characters, which no label may hold.
std::string Unescape(std::string_view text) {
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\\' || i + 1 == text.size()) {
      plain += text[i];
    } else if (text.substr(++i).starts_with("u00")) {
      plain += "\uFFFD";
      i += 4;
    } else {
      const size_t control = std::string_view("bfnrt").find(text[i]);
      plain += control == kNone ? text[i] : "\b\f\n\r\t"[control];
    }
  }
  return plain;
}

class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  bool Document(std::string_view collection, const Visit& visit) {
    const bool whole = Object([&](std::string_view key) {
      // Another collection means another command's reply, not an empty list.
      if (key != collection) return Peek() != '{' && Value(0, "", key, nullptr);
      return Object([&](std::string_view name) { return Member(name, visit); });
    });
    return whole && Trim(rest_).empty();
  }

 private:
  char Peek() {
    while (!rest_.empty() && absl::ascii_isspace(rest_.front())) rest_.remove_prefix(1);
    return rest_.empty() ? '\0' : rest_.front();
  }

  bool Take(char expected) {
    if (Peek() != expected) return false;
    rest_.remove_prefix(1);
    return true;
  }

  // A line's end never lies within a string, which confines the damage of a stray quote.
  std::optional<std::string_view> Scalar() {
    const bool quoted = Take('"');
    size_t end = quoted ? 0 : std::min(rest_.size(), rest_.find_first_of(",:]} \t\r\n"));
    while (quoted && end < rest_.size() && rest_[end] != '"' && rest_[end] != '\n') {
      end += rest_[end] == '\\' ? 2 : 1;
    }
    if (end >= rest_.size() || (quoted ? rest_[end] != '"' : end == 0)) return std::nullopt;
    const std::string_view text = rest_.substr(0, end);
    rest_.remove_prefix(end + (quoted ? 1 : 0));
    return text;
  }

  bool Object(const std::function<bool(std::string_view key)>& read_value) {
    if (!Take('{')) return false;
    while (!Take('}')) {
      const std::optional<std::string_view> key = Peek() == '"' ? Scalar() : std::nullopt;
      if (!key || !Take(':') || !read_value(*key) || !(Take(',') || Peek() == '}')) return false;
    }
    return true;
  }

  // Each element of an array is an attribute under the array's key.
  bool Value(int depth, std::string_view group, std::string_view key, Record* record) {
    if (depth > kMaxDepth) return false;
    if (Peek() == '{') {
      Record* kept = group.empty() && key != "Variable_List" ? record : nullptr;
      return Object([&](std::string_view inner) {
        return Value(depth + 1, key, inner, inner == "PBS_O_WORKDIR" ? record : kept);
      });
    }
    if (Take('[')) {
      while (!Take(']')) {
        if (!Value(depth + 1, group, key, record)) return false;
        Take(',');
      }
      return true;
    }
    std::optional<std::string_view> value = Scalar();
    if (!value || record == nullptr) return value.has_value();
    if (Contains(*value, "\\")) value = record->decoded.emplace_back(Unescape(*value));
    record->attributes.push_back({group, key, *value});
    return true;
  }

  bool Member(std::string_view name, const Visit& visit) {
    const std::string_view start = rest_;
    Record record{.name = name};
    if (Object([&](std::string_view key) { return Value(0, "", key, &record); }) &&
        (Peek() == ',' || Peek() == '}')) {
      visit(record);
      return true;
    }
    visit({});
    return SkipDamagedRecord(start);
  }

  // A record ends at the first "}" that is indented by two levels, of blanks or of tabs.
  bool SkipDamagedRecord(std::string_view text) {
    for (size_t line = text.find('\n'); line != kNone; line = text.find('\n', line + 1)) {
      for (const std::string_view end : {"\n        }", "\n\t\t}"}) {
        if (!text.substr(line).starts_with(end)) continue;
        rest_ = text.substr(line + end.size());
        return true;
      }
    }
    return false;
  }

  std::string_view rest_;
};

}  // namespace

absl::Status ReadJson(std::string_view text, std::string_view collection, const Visit& visit) {
  if (Trim(text).empty() || Scanner(text).Document(collection, visit)) return absl::OkStatus();
  return Unreadable(collection);
}

}  // namespace batchsight::pbs
