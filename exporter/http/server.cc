#include "exporter/http/server.h"

#include <civetweb.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <utility>

#include "exporter/access/munge.h"
#include "exporter/config/access_config.h"
#include "exporter/http/access.h"
#include "exporter/http/long_replies.h"
#include "fmt/format.h"
#include "re2/re2.h"
#include "scrapers/io/files.h"
#include "scrapers/text/status_macros.h"
#include "scrapers/text/strings.h"
#include "spdlog/spdlog.h"

namespace batchsight {
namespace {

// docs/security.md states these limits.
constexpr const char* kSilenceMilliseconds = "4000";
constexpr const char* kMaxRequestBytes = "16384";
constexpr size_t kBytesAWrite = size_t{64} << 10;

bool HasIpv6() {
  return mg_check_feature(MG_FEATURES_IPV6) != 0 &&
         Descriptor(socket(AF_INET6, SOCK_STREAM | SOCK_CLOEXEC, 0)).is_open();
}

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
    return absl::UnimplementedError(
        "--web.listen-address: this build's CivetWeb has no IPv6. Build with scripts/run, or give "
        "CMake -DBATCHSIGHT_CIVETWEB_SOURCE=DIR");
  }
  // "+" takes IPv4 and IPv6 on one socket.
  if (host == "[::]" || (host.empty() && HasIpv6())) return fmt::format("+{}", port);
  return fmt::format("{}:{}", host.empty() ? "0.0.0.0" : host, port);
}

std::string_view Header(const mg_connection* connection, const char* name) {
  const char* value = mg_get_header(connection, name);
  return value == nullptr ? "" : value;
}

std::string UrlDecoded(std::string_view text) {
  std::string plain(text.size() + 1, '\0');
  plain.resize(static_cast<size_t>(mg_url_decode(text.data(), static_cast<int>(text.size()),
                                                 plain.data(), static_cast<int>(plain.size()), 1)));
  return plain;
}

std::string_view WithoutPrefix(std::string_view path, std::string_view prefix) {
  if (path == prefix) return "/";
  std::string_view rest = path;
  return TakePrefix(rest, prefix) && rest.starts_with('/') ? rest : path;
}

absl::StatusOr<std::string> MungeUser(const ServerOptions& options, const Request& request,
                                      std::string_view text) {
  ASSIGN_OR_RETURN(const Credential credential,
                   DecodeCredential(options.access.munge_socket, std::string(text)));
  const std::string target = fmt::format("{}{}{}", request.path, request.query.empty() ? "" : "?",
                                         UrlDecoded(request.query));
  if (UrlDecoded(credential.target) != target)
    return absl::UnauthenticatedError("MUNGE: the credential is for another request");
  return options.user_name(std::to_string(credential.user));
}

void Send(mg_connection* connection, const Document& document, bool with_body,
          std::map<std::string, std::string> headers, LongReplies& long_replies) {
  std::string_view body = document.body;
  headers.insert(document.headers.begin(), document.headers.end());
  headers.insert({{"Content-Type", document.content_type},
                  {"Content-Length", std::to_string(body.size())},
                  {"Allow", "GET, HEAD"},
                  {"Vary", "Accept-Encoding"},
                  {"Cache-Control", "no-store"},
                  {"X-Content-Type-Options", "nosniff"},
                  {"Content-Security-Policy", "default-src 'none'"},
                  {"Connection", "close"}});
  if (document.is_gzip) headers["Content-Encoding"] = "gzip";
  if (document.status == 401) headers["WWW-Authenticate"] = "Basic realm=\"batchsight\"";
  mg_response_header_start(connection, document.status);
  for (const auto& [name, value] : headers)
    mg_response_header_add(connection, name.c_str(), value.c_str(), -1);
  if (mg_response_header_send(connection) != 0) return;

  // CivetWeb's own time-out starts again with every few bytes that the client takes.
  const auto start = std::chrono::steady_clock::now();
  while (with_body && !body.empty() &&
         std::chrono::steady_clock::now() - start < long_replies.TimeAllowed()) {
    const size_t size = std::min(body.size(), kBytesAWrite);
    if (std::cmp_not_equal(mg_write(connection, body.data(), size), size)) return;
    body.remove_prefix(size);
  }
}

// CivetWeb gives the cause of a failed start only to the log callback, on the starting thread.
thread_local std::string last_message;

int OnLogMessage(const mg_connection*, const char* message) {
  if (last_message.empty()) last_message = message;
  spdlog::debug("http: {}", message);
  return 1;
}

}  // namespace

// What CivetWeb's callbacks work with.
struct Server::Handler {
  explicit Handler(ServerOptions given) : options(std::move(given)) {}

  static int OnRequest(mg_connection* connection);
  static int OnContextWanted(void** context, void* handler);
  // Fills in the request's caller. Null if it may go on.
  SharedDocument Identify(mg_connection* connection, const AccessRules& rules,
                          Request& request) const;
  SharedDocument Answer(std::string_view method, const Request& request) const;

  ServerOptions options;
  Routes routes;
  std::unique_ptr<Access> access;
  std::function<bool(SSL*)> on_hello;
  SslContext listening_context;
  mutable LongReplies long_replies{options.connections};
};

// Takes every request, so that CivetWeb never serves a file.
int Server::Handler::OnRequest(mg_connection* connection) {
  // Otherwise CivetWeb would wait for a request body, for as long as it kept trickling in.
  mg_disable_connection_keep_alive(connection);
  const mg_request_info& info = *mg_get_request_info(connection);
  const Handler& handler = *static_cast<const Handler*>(info.user_data);
  const std::string_view method = info.request_method;
  Request request{WithoutPrefix(info.local_uri ? info.local_uri : "", handler.options.path_prefix),
                  info.query_string ? info.query_string : ""};

  const std::shared_ptr<const AccessRules> rules = handler.access->Current();
  SharedDocument document;
  if (request.path != "/-/healthy" && request.path != "/-/ready")
    document = handler.Identify(connection, *rules, request);
  if (!document) document = handler.Answer(method, request);
  if (!AcceptsGzip(Header(connection, "Accept-Encoding"))) document = Uncompressed(document);

  const bool is_long = method != "HEAD" && document->body.size() > LongReplies::kBytes;
  const bool has_begun = is_long && handler.long_replies.Begin();
  if (is_long && !has_begun)
    document = PlainText(503, "Too many clients are reading long replies. Try again.\n");
  Send(connection, *document, method != "HEAD", rules->config.headers, handler.long_replies);
  if (has_begun) handler.long_replies.End();
  return document->status;
}

SharedDocument Server::Handler::Identify(mg_connection* connection, const AccessRules& rules,
                                         Request& request) const {
  const mg_client_cert* certificate = mg_get_request_info(connection)->client_cert;
  if (SharedDocument refusal = rules.CertificateRefusal(
          certificate ? static_cast<X509*>(certificate->peer_cert) : nullptr)) {
    return refusal;
  }
  Caller& caller = request.caller;
  const std::string_view authorization = Header(connection, "Authorization");
  const bool has_certificate = rules.tls && rules.config.tls->client_ca;
  const bool takes_munge = options.user_name && request.path.starts_with("/api/v1/jobs") &&
                           (rules.passwords || !has_certificate);
  if (std::string_view text = authorization; takes_munge && TakePrefix(text, kMungeScheme)) {
    const absl::StatusOr<std::string> user = MungeUser(options, request, text);
    if (user.ok()) {
      caller.munge_user = *user;
      return nullptr;
    }
    // An exporter that is open to anybody needs no MUNGE of its own.
    caller.munge_failure = MessageOf(user.status());
    return rules.passwords ? PlainText(401, caller.munge_failure + "\n") : nullptr;
  }
  if (SharedDocument refusal = rules.PasswordRefusal(authorization)) return refusal;
  caller.passed_web_config = !rules.AdmitsAnybody();
  if (rules.passwords) caller.login = Passwords::UserIn(authorization);
  if (!options.access.user_header.empty())
    caller.header_user = Trim(Header(connection, options.access.user_header.c_str()));
  return nullptr;
}

// Also called at the end, when 1 tells CivetWeb that the context is not its to free.
int Server::Handler::OnContextWanted(void** context, void* handler) {
  *context = static_cast<Handler*>(handler)->listening_context.get();
  return 1;
}

SharedDocument Server::Handler::Answer(std::string_view method, const Request& request) const {
  if (method != "GET" && method != "HEAD")
    return PlainText(405, "Only GET and HEAD are allowed.\n");
  auto route = routes.find(request.path);
  if (route == routes.end())
    route = routes.find(fmt::format("{}/*", request.path.substr(0, request.path.rfind('/'))));
  return route == routes.end() ? PlainText(404, "No such page. Try / or /metrics.\n")
                               : route->second(request);
}

std::vector<std::pair<std::string, std::string>> Request::Parameters() const {
  std::vector<std::pair<std::string, std::string>> parameters;
  for (const std::string_view pair : Words(query, "&")) {
    const size_t equals = std::min(pair.find('='), pair.size());
    parameters.emplace_back(UrlDecoded(pair.substr(0, equals)),
                            UrlDecoded(pair.substr(std::min(equals + 1, pair.size()))));
  }
  return parameters;
}

Server::Server(std::unique_ptr<Handler> handler) : handler_(std::move(handler)) {}

absl::StatusOr<std::unique_ptr<Server>> Server::Start(ServerOptions options, Routes routes) {
  const std::string address = options.address;
  const std::string web_config_file = options.web_config_file;
  ASSIGN_OR_RETURN(std::string listening_port, ListeningPort(address));
  std::unique_ptr<Server> server(new Server(std::make_unique<Handler>(std::move(options))));
  Handler& handler = *server->handler_;
  handler.routes = std::move(routes);
  ASSIGN_OR_RETURN(handler.access, Access::Open(web_config_file));
  RETURN_IF_ERROR(CheckProxies(handler.options.access, handler.access->Current()->config));
  if (!web_config_file.empty() && handler.access->Current()->AdmitsAnybody())
    spdlog::warn("{} asks for no password and no client certificate", web_config_file);
  [[maybe_unused]] static const unsigned features = mg_init_library(0);

  mg_callbacks callbacks{};
  callbacks.begin_request = Handler::OnRequest;
  callbacks.log_message = OnLogMessage;
  if (handler.access->Current()->tls) {
    listening_port += 's';
    handler.on_hello = [&handler](SSL* connection) {
      const std::shared_ptr<const AccessRules> rules = handler.access->Current();
      return rules->tls && rules->tls->ApplyTo(connection);
    };
    handler.listening_context = ListeningContext(handler.on_hello);
    callbacks.external_ssl_ctx = Handler::OnContextWanted;
  }
  const std::string threads = std::to_string(handler.options.connections);
  std::array<const char*, 9> settings = {
      "listening_ports",  listening_port.c_str(), "num_threads",
      threads.c_str(),    "request_timeout_ms",   kSilenceMilliseconds,
      "max_request_size", kMaxRequestBytes,       nullptr};
  last_message.clear();
  server->context_ = mg_start(&callbacks, &handler, settings.data());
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

}  // namespace batchsight
