#include "exporter/mail/message.h"

#include <algorithm>
#include <random>

#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "exporter/output/terminal_text.h"
#include "fmt/format.h"
#include "re2/re2.h"
#include "scrapers/text/repair.h"
#include "scrapers/text/strings.h"

namespace batchsight::mail {
namespace {

constexpr size_t kLongestAddress = 254;
constexpr size_t kLongestPlainHeader = 200;
// With "Subject: " before it, an encoded word of this many bytes stays within 76 columns.
constexpr size_t kBytesInAWord = 39;
constexpr size_t kBase64Columns = 76;
// Base64 has no "_", so no body can hold this.
constexpr std::string_view kBoundary = "=_batchsight";

// The text itself if `plain` matches it, and otherwise RFC 2047's encoded words.
std::string HeaderText(std::string_view text, const char* plain) {
  std::string line = Printable(Trim(text));
  if (line.size() <= kLongestPlainHeader && RE2::FullMatch(line, plain) && !Contains(line, "=?"))
    return line;
  std::string words;
  for (std::string_view rest = line; !rest.empty();) {
    const std::string piece = RepairText(rest, kBytesInAWord);
    words +=
        fmt::format("{}=?UTF-8?B?{}?=", words.empty() ? "" : "\r\n ", absl::Base64Escape(piece));
    rest.remove_prefix(std::min(piece.size(), rest.size()));
  }
  return words;
}

std::string MailboxText(const Mailbox& mailbox) {
  if (mailbox.name.empty()) return mailbox.address;
  const std::string name = HeaderText(mailbox.name, R"([-\w ]*)");
  return fmt::format("{}{}<{}>", name, name.ends_with("?=") ? "\r\n " : " ", mailbox.address);
}

std::string BodyPart(std::string_view subtype, const std::string& body) {
  std::string part = fmt::format(
      "--{}\r\nContent-Type: text/{}; charset=utf-8\r\nContent-Transfer-Encoding: base64\r\n\r\n",
      kBoundary, subtype);
  const std::string encoded =
      absl::Base64Escape(absl::StrReplaceAll(body, {{"\r\n", "\r\n"}, {"\n", "\r\n"}}));
  for (size_t at = 0; at < encoded.size(); at += kBase64Columns)
    part.append(encoded, at, kBase64Columns).append("\r\n");
  return part;
}

}  // namespace

bool IsAddress(std::string_view text) {
  static const RE2 kAddress(
      R"(\w[-\w+'=]*(\.[-\w+'=]+)*@[[:alnum:]][-[:alnum:]]*(\.[-[:alnum:]]+)*)");
  return text.size() <= kLongestAddress && RE2::FullMatch(std::string(text), kAddress);
}

std::optional<Mailbox> ParseMailbox(std::string_view text) {
  const std::string whole(Trim(text));
  Mailbox mailbox;
  if (!RE2::FullMatch(whole, R"re("?([^<>"\r\n]*?)"? *<([^<>]*)>)re", &mailbox.name,
                      &mailbox.address)) {
    mailbox = {"", whole};
  }
  return IsAddress(mailbox.address) ? std::optional(mailbox) : std::nullopt;
}

std::string Serialize(const Message& message, absl::Time now, absl::TimeZone zone) {
  std::random_device random;
  const std::string& sender = message.from.address;
  return fmt::format(
      "Date: {}\r\nFrom: {}\r\nTo: {}\r\nSubject: {}\r\nMessage-ID: <{}.{:08x}{:08x}{}>\r\n"
      "Auto-Submitted: auto-generated\r\nMIME-Version: 1.0\r\n"
      "Content-Type: multipart/alternative; boundary=\"{}\"\r\n\r\n{}{}--{}--\r\n",
      absl::FormatTime("%a, %d %b %Y %H:%M:%S %z", now, zone), MailboxText(message.from),
      message.to, HeaderText(message.subject, "[ -~]*"), absl::ToUnixSeconds(now), random(),
      random(), sender.substr(sender.find('@')), kBoundary, BodyPart("plain", message.text),
      BodyPart("html", message.html), kBoundary);
}

}  // namespace batchsight::mail
