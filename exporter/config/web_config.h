#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace batchsight {

struct Pem {
  std::string origin;  // For messages: the file's path, or the key that holds the text.
  std::string text;

  bool operator==(const Pem&) const = default;
};

struct TlsConfig {
  Pem certificate;
  Pem key;
  std::optional<Pem> client_ca;           // If set, clients must show a certificate from it.
  std::vector<std::string> allowed_sans;  // If not empty, that certificate must have one of these.
  int min_version = 0;                    // As OpenSSL numbers them.
  int max_version = 0;
  std::string ciphers;  // In OpenSSL's syntax, as are `curves`. Empty for its defaults.
  std::string curves;
  bool prefer_server_ciphers = true;

  bool operator==(const TlsConfig&) const = default;
};

// The file of --web.config.file, in the format that Prometheus exporters share, with the contents
// of the files that it names.
struct WebConfig {
  std::optional<TlsConfig> tls;
  std::map<std::string, std::string> password_hashes;  // bcrypt, by user.
  std::map<std::string, std::string> headers;

  bool operator==(const WebConfig&) const = default;
};

// Every error is InvalidArgument, and quotes no secret.
absl::StatusOr<WebConfig> ReadWebConfig(const std::string& path);

}  // namespace batchsight
