#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "exporter/access/viewer.h"
#include "exporter/http/document.h"

struct mg_context;

namespace batchsight {

// Valid only during the call.
struct Request {
  std::string_view path;
  std::string_view query;  // Still percent-encoded.
  Caller caller;

  // The decoded names and values of the query.
  std::vector<std::pair<std::string, std::string>> Parameters() const;
};

// By exact path, or with * for its last part. Handlers are called on several threads at once.
using Routes = std::map<std::string, std::function<SharedDocument(const Request&)>, std::less<>>;

struct ServerOptions {
  std::string address;  // HOST:PORT, or :PORT for every interface. Port 0 takes any free one.
  std::string web_config_file;  // May be empty. It guards every path but /-/healthy and /-/ready.
  std::string path_prefix;      // Paths are answered with it and without.
  AccessOptions access;
  // Names the user with this id. If it is set, MUNGE stands in for a password at /api/v1/jobs.
  std::function<std::string(const std::string& id)> user_name;
  int connections = 0;  // Served at the same time. Each holds a thread from its first moment.
};

// Answers GET and HEAD until it is destroyed.
class Server {
 public:
  static absl::StatusOr<std::unique_ptr<Server>> Start(ServerOptions options, Routes routes);

  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  int port() const;

 private:
  struct Handler;

  explicit Server(std::unique_ptr<Handler> handler);

  const std::unique_ptr<Handler> handler_;
  mg_context* context_ = nullptr;
};

}  // namespace batchsight
