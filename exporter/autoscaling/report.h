#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "scrapers/model/node_event.h"

namespace batchsight {

// The ledger stores these by number.
enum class Activity : uint8_t { kOff, kBooting, kBusy, kUnused, kStopping, kUnavailable };

inline constexpr auto kActivityNames =
    std::to_array<std::string_view>({"off", "booting", "busy", "idle", "stopping", "unavailable"});

// The label value.
inline std::string_view Name(Activity activity) {
  return kActivityNames.at(static_cast<size_t>(activity));
}

// Kinds of the ledger's counters. The first detail of each is the node's class.
inline constexpr std::string_view kNodeEventCounter = "node_events";  // Then the event.
inline constexpr std::string_view kNodeTimeCounters = "node_time";    // Then the activity.
inline constexpr std::string_view kLostWorkCounters = "lost_work";
inline constexpr std::string_view kBootHistogram = "boot_time";

inline constexpr auto kBootBounds =
    std::to_array<double>({15, 30, 60, 90, 120, 180, 240, 300, 420, 600, 900, 1200, 1800, 3600});

struct CloudNode {
  std::string name;
  std::string node_class;
  Activity activity = Activity::kOff;
  double since = 0;
};

struct RecentEvent {
  std::string sequence;  // Counts up, to tell a node's repeated events apart.
  double time = 0;
  std::string node;
  std::string node_class;
  NodeEvent event = NodeEvent::kStartRequested;
  std::string reason;
};

// The snapshot holds one of these. The counters come apart, as CounterRow records.
struct AutoscalerReport {
  std::vector<std::string> classes;
  std::vector<CloudNode> nodes;
  std::vector<RecentEvent> events;  // Newest first.
};

}  // namespace batchsight
