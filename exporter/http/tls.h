#pragma once

#include <openssl/types.h>

#include <functional>
#include <memory>
#include <optional>

#include "absl/status/statusor.h"
#include "exporter/config/web_config.h"

namespace batchsight {

using SslContext = std::shared_ptr<SSL_CTX>;

// One version of the certificates and the rules for a handshake. Thread-safe.
class Tls {
 public:
  static absl::StatusOr<Tls> Create(const TlsConfig& config);

  // Makes a handshake that has only read the client's hello go on with these.
  bool ApplyTo(SSL* connection) const;

  // Whether a client with this certificate, or none, may see more than the health checks. No
  // handshake fails over it, as a probe has none to show.
  bool Admits(const X509* client) const;

  // Until the server's own certificate ends; negative once it has.
  int DaysLeft() const;

 private:
  Tls(TlsConfig config, SslContext context);

  TlsConfig config_;
  SslContext context_;
};

// For a listening socket. It has no certificate: `on_hello`, which outlives it, must apply a Tls.
SslContext ListeningContext(std::function<bool(SSL*)>& on_hello);

}  // namespace batchsight
