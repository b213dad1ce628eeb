#include "exporter/app/public_urls.h"

#include <sys/utsname.h>

#include "exporter/config/web_config.h"
#include "fmt/format.h"
#include "re2/re2.h"

namespace batchsight {
namespace {

bool ServesTls(const Config& config) {
  if (config.web_config_file.empty()) return false;
  const absl::StatusOr<WebConfig> web = ReadWebConfig(config.web_config_file);
  return web.ok() && web->tls;  // The server reports a bad file.
}

std::string ListeningUrl(const Config& config) {
  std::string address = config.listen_address;
  if (utsname host{}; uname(&host) == 0)
    RE2::Replace(&address, R"(^(0\.0\.0\.0|\[::\])?:)", fmt::format("{}:", &host.nodename[0]));
  return fmt::format("{}://{}", ServesTls(config) ? "https" : "http", address);
}

}  // namespace

Config WithPublicUrls(Config config) {
  if (config.external_url.empty()) config.external_url = ListeningUrl(config);
  if (std::string host; config.grafana_url.empty() &&
                        RE2::PartialMatch(config.external_url, R"(://(\[.*\]|[^:/]+))", &host)) {
    config.grafana_url = fmt::format("http://{}:3000", host);
  }
  return config;
}

}  // namespace batchsight
