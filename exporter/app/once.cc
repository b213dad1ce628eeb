#include <algorithm>
#include <iostream>

#include "exporter/app/cluster.h"
#include "exporter/app/stop_signal.h"
#include "exporter/app/subcommands.h"
#include "exporter/polling/poller.h"

namespace batchsight {

int Once(const Config& config) {
  const auto opened = Cluster::Open(config);
  if (!opened.ok()) return CannotStart(opened.status());
  Cluster& cluster = **opened;
  const StopSignal stop([&] { cluster.Cancel(); }, kExitFailure);

  PollOnce(cluster.board());
  if (stop.received()) return kExitFailure;
  const SourceBoard::State state = cluster.board().Current();
  if (!(std::cout << cluster.Render(state) << std::flush)) {
    return CannotStart(absl::UnavailableError("cannot write to standard output"));
  }
  const auto is_fine = [](const SourceHealth& source) { return source.up || source.absent; };
  return std::ranges::all_of(state.health, is_fine) ? 0 : kExitFailure;
}

}  // namespace batchsight
