#include "exporter/digest/addresses.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_replace.h"
#include "exporter/mail/message.h"
#include "exporter/output/terminal_text.h"
#include "fmt/format.h"
#include "scrapers/text/strings.h"

namespace batchsight::digest {

std::string AddressBook::Of(const std::string& user) const {
  if (const auto entry = table.find(user); entry != table.end()) return entry->second;
  const std::string address = fmt::format("{}@{}", user, domain);
  return mail::IsAddress(address) ? address : "";
}

absl::StatusOr<AddressBook> ParseAddressTable(std::string_view text, std::string_view path) {
  if (Contains(text, std::string_view("\0", 1)) || ValidUtf8(text) != text)
    return absl::InvalidArgumentError(fmt::format("{} is not UTF-8; save it as that", path));
  const std::string plain = absl::StrReplaceAll(
      ToAbsl(text), {{"\uFEFF", ""}, {"\u00A0", " "}, {"\r\n", "\n"}, {"\r", "\n"}});
  AddressBook book;
  int number = 0;
  for (const std::string_view line : Split(plain, '\n')) {
    ++number;
    std::vector<std::string_view> words = Words(line.substr(0, line.find('#')), " \t,;:|\"<>");
    // A title or a header may stand before the first entry.
    if (words.empty() || (book.table.empty() && !Contains(line, "@"))) continue;
    const auto mistake = [&](std::string_view problem) {
      return absl::InvalidArgumentError(fmt::format("{}:{}: {}", path, number, problem));
    };
    if (!Contains(words.back(), "@")) std::swap(words.front(), words.back());
    if (words.size() != 2 || !mail::IsAddress(words[1]))
      return mistake(
          "expected two columns, a user and an ASCII address, as in: alice,alice@example.org");
    if (book.table.try_emplace(std::string(words[0]), words[1]).first->second != words[1])
      return mistake("an earlier line gives this user another address");
  }
  if (book.table.empty())
    return absl::InvalidArgumentError(fmt::format("{} holds no address", path));
  return book;
}

}  // namespace batchsight::digest
