#include "exporter/app/role.h"

#include <malloc.h>

#include <algorithm>
#include <csignal>
#include <iostream>
#include <mutex>
#include <utility>

#include "exporter/app/stop_signal.h"
#include "exporter/app/subcommands.h"
#include "exporter/exposition/text_page.h"
#include "exporter/polling/poller.h"
#include "spdlog/spdlog.h"

namespace batchsight {
namespace {

// The latest rendering. A scrape only copies the pointer.
class LatestPage {
 public:
  void Publish(const Role& role, const SourceMonitor::State& state) {
    SharedDocument page =
        Compressed(TextPage::kContentType, [&](const TextSink& sink) { role.render(state, sink); });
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

Routes HealthRoutes(const LatestPage& latest) {
  return {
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

int ServeRole(const Role& role, const Config& config, Routes routes) {
  std::signal(SIGPIPE, SIG_IGN);
  // Otherwise each source's thread keeps for good the memory of its largest reply.
  mallopt(M_MMAP_THRESHOLD, 128 << 10);
  mallopt(M_ARENA_MAX, 1);
  StopSignal stop(role.cancel, 0, StopSignal::Hangup::kReloads);

  LatestPage latest;
  latest.Publish(role, role.monitor.Current());
  routes["/metrics"] = [&](const Request& request) {
    const SharedDocument restricted = role.restricted_metrics(request);
    return restricted ? restricted : latest.page();
  };
  routes.merge(HealthRoutes(latest));
  const auto server =
      Server::Start({config.listen_address, config.web_config_file, config.path_prefix,
                     config.access, role.user_name, role.connections},
                    std::move(routes));
  if (!server.ok()) return CannotStart(server.status());
  spdlog::info("watching {}; listening on {}:{}", role.watching,
               config.listen_address.substr(0, config.listen_address.rfind(':')),
               (*server)->port());

  {
    const Poller poller(
        role.monitor, config.poll.interval,
        [&](const SourceMonitor::State& state) {
          latest.Publish(role, state);
          malloc_trim(0);  // What rendering has freed is otherwise still resident at the next poll.
        },
        role.wait_for_ledger);
    while (stop.WaitForReload()) role.reload();
    spdlog::info("stopping");
  }
  role.wait_for_ledger({});
  return 0;
}

int RunOnce(const Role& role, const DeliverState& deliver) {
  const StopSignal stop(role.cancel, kExitFailure);
  PollOnce(role.monitor);
  role.wait_for_ledger({});
  if (stop.received()) return kExitFailure;
  const SourceMonitor::State state = role.monitor.Current();
  if (const absl::Status delivered = deliver(state); !delivered.ok()) return CannotStart(delivered);
  const auto is_fine = [](const SourceHealth& source) { return source.up || source.absent; };
  return std::ranges::all_of(state.health, is_fine) ? 0 : kExitFailure;
}

int PrintOnce(const Role& role) {
  return RunOnce(role, [&](const SourceMonitor::State& state) {
    role.render(state, [](std::string_view piece) { std::cout << piece; });
    return std::cout.flush() ? absl::OkStatus()
                             : absl::UnavailableError("cannot write to standard output");
  });
}

}  // namespace batchsight
