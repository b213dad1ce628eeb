#pragma once

#include <string>

namespace batchsight::mail {

struct Mailbox {
  std::string name;  // May be empty.
  std::string address;
};

// How mail leaves this host: through `smtp_url` or `sendmail`, of which at most one is set.
struct TransportOptions {
  std::string smtp_url;  // smtp://HOST[:PORT] or smtps://HOST[:PORT].
  bool requires_tls = true;
  std::string ca_file;  // Empty means the system's authorities.
  std::string login_file;
  std::string sendmail;  // The program's path.
  double timeout = 60;   // Seconds for one message.
};

}  // namespace batchsight::mail
