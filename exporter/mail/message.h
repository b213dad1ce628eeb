#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "absl/time/time.h"
#include "exporter/mail/options.h"

namespace batchsight::mail {

// Only the plain form, which needs no quotes in a header and cannot pass for a command's flag.
bool IsAddress(std::string_view text);
// "hpc@example.org" or "Research Computing <hpc@example.org>".
std::optional<Mailbox> ParseMailbox(std::string_view text);

// Both addresses pass IsAddress. The rest may be any UTF-8.
struct Message {
  Mailbox from;
  std::string to;
  std::string subject;
  std::string text;
  std::string html;
};

// As RFC 5322 and MIME have it: ASCII, in short lines that end in CRLF.
std::string Serialize(const Message& message, absl::Time now, absl::TimeZone zone);

}  // namespace batchsight::mail
