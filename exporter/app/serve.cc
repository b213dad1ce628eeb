#include "exporter/app/serve.h"

#include <csignal>
#include <cstdlib>
#include <memory>

#include "exporter/app/cluster_routes.h"
#include "exporter/app/flags.h"
#include "exporter/app/public_urls.h"
#include "exporter/app/role.h"
#include "exporter/app/subcommands.h"
#include "exporter/cluster/cluster.h"
#include "exporter/push/pushgateway.h"
#include "scrapers/io/local_environment.h"
#include "scrapers/text/repair.h"
#include "spdlog/spdlog.h"

namespace batchsight {
namespace {

Role ClusterRole(Cluster& cluster) {
  return {cluster.kind().name,
          cluster.monitor(),
          std::bind_front(&Cluster::Render, &cluster),
          [&] { cluster.Cancel(); },
          [&] { cluster.Reload(); },
          [&](Amount seconds) { return cluster.pipeline().WaitForLedger(seconds); }};
}

absl::Status Push(Cluster& cluster, const SourceMonitor::State& state, Pushgateway& gateway) {
  const std::string name = cluster.HealthOf(state).cluster;
  // Under a guessed name, the metrics would stay in the gateway as a second cluster.
  if (name.empty()) {
    return absl::UnavailableError(
        "nothing was pushed, because the scheduler did not tell the cluster's name; give "
        "--cluster");
  }
  absl::Status status = gateway.Replace(RepairText(name, kMaxLabelBytes), cluster.Collect(state));
  if (absl::IsDeadlineExceeded(status)) std::_Exit(CannotStart(status));
  return status;
}

int PushOnce(const Config& config, const PushOptions& options) {
  std::signal(SIGPIPE, SIG_IGN);
  absl::StatusOr<Pushgateway> gateway = Pushgateway::Open(options);
  if (!gateway.ok()) return CannotStart(gateway.status());
  const auto opened = Cluster::Open(config);
  if (!opened.ok()) return CannotStart(opened.status());
  return RunOnce(ClusterRole(**opened), [&](const SourceMonitor::State& state) {
    return Push(**opened, state, *gateway);
  });
}

int Once(const Config& config) {
  const auto opened = Cluster::Open(config);
  if (!opened.ok()) return CannotStart(opened.status());
  return PrintOnce(ClusterRole(**opened));
}

}  // namespace

int Serve(const Config& given) {
  const Config config = WithPublicUrls(given);
  const auto opened = Cluster::Open(config, Purpose::kServe);
  if (!opened.ok()) return CannotStart(opened.status());
  ClusterRoutes routes(**opened, config);
  LocalEnvironment environment;
  Role role = ClusterRole(**opened);
  role.restricted_metrics = std::bind_front(&ClusterRoutes::RestrictedMetrics, &routes);
  role.user_name = [&](const std::string& id) { return environment.UserName(id); };
  return ServeRole(role, config, routes.All());
}

void AddOnceSubcommand(Program& program, Config& config) {
  const auto push = std::make_shared<PushOptions>();
  const auto run = [push, &program](const Config& read) {
    if (push->url.empty()) return Once(read);
    // cron mails whatever is printed.
    if (program.app.get_subcommand("once")->count("--log.level") == 0)
      spdlog::set_level(spdlog::level::warn);
    return PushOnce(read, *push);
  };
  CLI::App& command = AddSubcommand(
      program, "once", "Poll each source once, and print or push the metrics", config, run);
  AddClusterFlags(command, config);
  AddTextFlag(command, "--push.url", "URL", push->url,
              "Send the metrics to this Pushgateway instead of printing them");
  AddTextFlag(command, "--push.login-file", "FILE", push->login_file,
              "A file that contains USER:PASSWORD");
  AddSecondsFlag(command, "--push.timeout", push->timeout,
                 "Time allowed for one request to the Pushgateway");
  for (const char* name : {"--push.login-file", "--push.timeout"})
    command.get_option(name)->needs("--push.url");
}

}  // namespace batchsight
