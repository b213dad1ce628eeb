#include "exporter/http/server.h"

#include <civetweb.h>

#include <array>
#include <utility>

#include "fmt/core.h"
#include "re2/re2.h"
#include "scrapers/text/status_macros.h"
#include "spdlog/spdlog.h"

namespace batchsight {
namespace {

// CivetWeb's own syntax would also take lists, and suffixes that switch on TLS or redirects.
absl::StatusOr<std::string> ListeningPort(std::string_view address) {
  std::string host;
  int port = 0;
  if (!RE2::FullMatch(std::string(address), R"((\[[0-9A-Fa-f:.]+\]|[-\w.]*):(\d{1,5}))", &host,
                      &port) ||
      port > 65535) {
    return absl::InvalidArgumentError(
        fmt::format("--web.listen-address: \"{}\" is not HOST:PORT or :PORT", address));
  }
  if (host.starts_with('[') && mg_check_feature(MG_FEATURES_IPV6) == 0) {
    return absl::UnimplementedError("--web.listen-address: this build's CivetWeb has no IPv6");
  }
  return fmt::format("{}:{}", host.empty() ? "0.0.0.0" : host, port);
}

void Send(mg_connection* connection, const Document& document, bool with_body) {
  const char* encodings = mg_get_header(connection, "Accept-Encoding");
  const bool gzip = !document.gzip_body.empty() && encodings != nullptr && AcceptsGzip(encodings);
  const std::string& body = gzip ? document.gzip_body : document.body;
  const std::string head = fmt::format(
      "HTTP/1.1 {} {}\r\n"
      "Content-Type: {}\r\n"
      "Content-Length: {}\r\n"
      "{}"
      "Allow: GET, HEAD\r\n"
      "Vary: Accept-Encoding\r\n"
      "Cache-Control: no-store\r\n"
      "X-Content-Type-Options: nosniff\r\n"
      "Content-Security-Policy: default-src 'none'; style-src 'unsafe-inline'\r\n"
      "Connection: close\r\n\r\n",
      document.status, mg_get_response_code_text(connection, document.status),
      document.content_type, body.size(), gzip ? "Content-Encoding: gzip\r\n" : "");
  mg_write(connection, head.data(), head.size());
  if (with_body) mg_write(connection, body.data(), body.size());
}

// Takes every request, so that CivetWeb never serves a file.
int OnRequest(mg_connection* connection) {
  const mg_request_info& info = *mg_get_request_info(connection);
  const std::string_view method = info.request_method;
  const Request request{info.local_uri ? info.local_uri : "",
                        info.query_string ? info.query_string : ""};
  const SharedDocument document =
      static_cast<const Server*>(info.user_data)->Answer(method, request);
  Send(connection, *document, method != "HEAD");
  return document->status;
}

// CivetWeb gives the cause of a failed start only to the log callback, on the starting thread.
thread_local std::string last_message;

int OnLogMessage(const mg_connection*, const char* message) {
  if (last_message.empty()) last_message = message;
  spdlog::debug("http: {}", message);
  return 1;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Server>> Server::Start(std::string_view address, Routes routes) {
  ASSIGN_OR_RETURN(const std::string listening_port, ListeningPort(address));
  [[maybe_unused]] static const unsigned features = mg_init_library(0);
  std::array<const char*, 7> options = {"listening_ports",
                                        listening_port.c_str(),
                                        "num_threads",
                                        "16",
                                        "request_timeout_ms",
                                        "10000",
                                        nullptr};
  mg_callbacks callbacks{};
  callbacks.begin_request = OnRequest;
  callbacks.log_message = OnLogMessage;

  std::unique_ptr<Server> server(new Server(std::move(routes)));
  last_message.clear();
  server->context_ = mg_start(&callbacks, server.get(), options.data());
  if (server->context_ == nullptr) {
    return absl::UnavailableError(fmt::format("cannot listen on {}: {}", address, last_message));
  }
  return server;
}

Server::~Server() {
  if (context_ != nullptr) mg_stop(context_);
}

int Server::port() const {
  mg_server_port listening{};
  mg_get_server_ports(context_, 1, &listening);
  return listening.port;
}

SharedDocument Server::Answer(std::string_view method, const Request& request) const {
  if (method != "GET" && method != "HEAD")
    return PlainText(405, "Only GET and HEAD are allowed.\n");
  const auto route = routes_.find(request.path);
  return route == routes_.end() ? PlainText(404, "No such page. Try / or /metrics.\n")
                                : route->second(request);
}

}  // namespace batchsight
