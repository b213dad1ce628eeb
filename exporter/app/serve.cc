#include <algorithm>
#include <csignal>
#include <mutex>
#include <utility>

#include "exporter/app/cluster.h"
#include "exporter/app/stop_signal.h"
#include "exporter/app/subcommands.h"
#include "exporter/exposition/text_page.h"
#include "exporter/http/server.h"
#include "exporter/http/status_page.h"
#include "exporter/polling/poller.h"
#include "spdlog/spdlog.h"

namespace batchsight {
namespace {

// The latest rendering. A scrape only copies the pointer.
class LatestPage {
 public:
  void Publish(const Cluster& cluster, const SourceBoard::State& state) {
    SharedDocument page = Compressed(TextPage::kContentType, cluster.Render(state));
    const bool all_polled = std::ranges::none_of(
        state.health, [](const SourceHealth& source) { return source.polls == 0 && !source.slow; });
    const std::lock_guard lock(mutex_);
    page_.swap(page);
    ready_ = all_polled;
  }

  SharedDocument page() const {
    const std::lock_guard lock(mutex_);
    return page_;
  }

  bool ready() const {
    const std::lock_guard lock(mutex_);
    return ready_;
  }

 private:
  mutable std::mutex mutex_;
  SharedDocument page_;
  bool ready_ = false;
};

Routes ClusterRoutes(Cluster& cluster, const LatestPage& latest) {
  return {
      {"/",
       [&](const Request&) {
         return StatusPage(cluster.HealthOf(cluster.board().Current()),
                           absl::ToDoubleSeconds(cluster.clock().Now() - absl::UnixEpoch()));
       }},
      {"/metrics", [&](const Request&) { return latest.page(); }},
      {"/-/healthy", [](const Request&) { return PlainText(200, "Healthy.\n"); }},
      // A scheduler outage must not take us out of service: that is when we are needed.
      {"/-/ready",
       [&](const Request&) {
         return latest.ready() ? PlainText(200, "Ready.\n")
                               : PlainText(503, "The first polls are running.\n");
       }},
  };
}

}  // namespace

int Serve(const Config& config) {
  const auto opened = Cluster::Open(config);
  if (!opened.ok()) return CannotStart(opened.status());
  Cluster& cluster = **opened;
  std::signal(SIGPIPE, SIG_IGN);
  const StopSignal stop([&] { cluster.Cancel(); }, 0);

  LatestPage latest;
  latest.Publish(cluster, cluster.board().Current());
  const auto server = Server::Start(config.listen_address, ClusterRoutes(cluster, latest));
  if (!server.ok()) return CannotStart(server.status());
  spdlog::info("watching {}; listening on {}:{}", cluster.kind().name,
               config.listen_address.substr(0, config.listen_address.rfind(':')),
               (*server)->port());

  const Poller poller(cluster.board(), config.poll.interval,
                      [&](const SourceBoard::State& state) { latest.Publish(cluster, state); });
  stop.Wait();
  spdlog::info("stopping");
  return 0;
}

}  // namespace batchsight
