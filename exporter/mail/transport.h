#pragma once

#include <string>
#include <string_view>

#include "exporter/mail/options.h"

// Hands one message to the site's mail system.
namespace batchsight::mail {

struct Envelope {
  std::string from;
  std::string to;
  std::string_view message;  // From Serialize.
};

struct Delivery {
  enum class Result {
    kAccepted,
    kRefused,      // This message did not leave. Another one might.
    kUnavailable,  // It did not leave, and no other would.
    kUnsure,       // The whole message was handed over, and no answer came.
  };

  Result result = Result::kAccepted;
  std::string problem;
  std::string output;  // What sendmail printed, which may name the recipient.
};

// `user` is empty for a server that needs no login. It verifies TLS, and uses no proxy.
Delivery SendBySmtp(const TransportOptions& options, const std::string& user,
                    const std::string& password, const Envelope& envelope);
Delivery SendBySendmail(const TransportOptions& options, const Envelope& envelope);

}  // namespace batchsight::mail
