#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace batchsight {

// The ledger stores these by number.
enum class NodeEvent : uint8_t {
  kStartRequested,
  kReady,
  kStartFailed,
  kStopRequested,
  kStopped,
  kLost,
};

inline constexpr auto kNodeEventNames = std::to_array<std::string_view>(
    {"start_requested", "ready", "start_failed", "stop_requested", "stopped", "lost"});

// The label value.
inline std::string_view Name(NodeEvent event) {
  return kNodeEventNames.at(static_cast<size_t>(event));
}

// What an autoscaler says has happened to a node.
struct ReportedEvent {
  double time = 0;
  std::string node;
  NodeEvent event = NodeEvent::kStartRequested;
  std::string reason;
  bool repeats = false;  // It is reported again and again for as long as it holds.
};

}  // namespace batchsight
