#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "exporter/config/config.h"
#include "exporter/exposition/text_sink.h"
#include "exporter/http/server.h"
#include "exporter/polling/source_monitor.h"

namespace batchsight {

// What differs between the cluster role and the node role. The functions are thread-safe.
struct Role {
  std::string_view watching;  // For the log.
  SourceMonitor& monitor;
  std::function<void(const SourceMonitor::State&, const TextSink&)>
      render;                            // The text of /metrics.
  std::function<void()> cancel;          // Ends the requests in progress, and refuses later ones.
  std::function<void()> reload = [] {};  // At SIGHUP.
  // See LedgerWriter::WaitForSubmitted.
  std::function<bool(Amount seconds)> wait_for_ledger = [](Amount) { return true; };
  // What the caller gets in place of /metrics. Null if it may see them all.
  std::function<SharedDocument(const Request&)> restricted_metrics = [](const Request&) {
    return nullptr;
  };
  std::function<std::string(const std::string& id)> user_name;  // See ServerOptions.
  int connections = 80;                                         // Likewise.
};

using DeliverState = std::function<absl::Status(const SourceMonitor::State&)>;

// These return the exit code, and must be called before any thread is started.

// Polls and serves /metrics, /-/healthy, /-/ready and `routes` until a signal comes.
int ServeRole(const Role& role, const Config& config, Routes routes);

// Polls each source once and delivers the result, even if a source failed.
int RunOnce(const Role& role, const DeliverState& deliver);

// Polls each source once and prints the metrics.
int PrintOnce(const Role& role);

}  // namespace batchsight
