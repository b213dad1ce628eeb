#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "exporter/config/config.h"
#include "exporter/config/live_options.h"
#include "scrapers/io/clock.h"
#include "scrapers/source/source.h"

namespace batchsight {

class Ledger;

// Feeds the node tracker from the polls and the event files, and keeps it in the ledger.
class NodeWatch {
 public:
  // The referents outlive this.
  NodeWatch(const Config& config, std::string_view scheduler, Ledger& ledger,
            const LiveOptions& options, const Clock& clock);
  ~NodeWatch();

  // Hooks into the sources of jobs and nodes, and adds `autoscaler` if there are event files.
  void Watch(std::vector<Source>& sources);

  // The one AutoscalerReport; null before the first listing, and while the ledger fails.
  // Thread-safe.
  std::shared_ptr<const Reading> Report() const;

 private:
  class State;

  const Config& config_;
  const std::unique_ptr<State> state_;
};

}  // namespace batchsight
