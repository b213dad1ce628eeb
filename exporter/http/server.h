#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "exporter/http/document.h"

struct mg_context;

namespace batchsight {

// Valid only during the call.
struct Request {
  std::string_view path;
  std::string_view query;  // Still percent-encoded.
};

// By exact path. Handlers are called on several threads at once.
using Routes = std::map<std::string, std::function<SharedDocument(const Request&)>, std::less<>>;

// Answers GET and HEAD until it is destroyed.
class Server {
 public:
  // `address` is HOST:PORT, or :PORT for every interface. Port 0 takes any free one.
  static absl::StatusOr<std::unique_ptr<Server>> Start(std::string_view address, Routes routes);

  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  int port() const;
  SharedDocument Answer(std::string_view method, const Request& request) const;

 private:
  explicit Server(Routes routes) : routes_(std::move(routes)) {}

  const Routes routes_;
  mg_context* context_ = nullptr;
};

}  // namespace batchsight
