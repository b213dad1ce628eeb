#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "scrapers/model/units.h"

namespace re2 {
class RE2;
}

namespace batchsight {

// The class of a cloud node that no pattern matches.
inline constexpr std::string_view kDefaultNodeClass = "default";

inline constexpr int kMostRecentEvents = 5000;

struct NodeClass {
  std::string name;
  std::vector<std::shared_ptr<const re2::RE2>> patterns;  // One must match a node's whole name.
  Amount hourly_price;
};

// All times are in seconds.
struct AutoscalerOptions {
  std::vector<NodeClass> classes;  // The first that matches counts.
  std::vector<std::string> event_files;
  double quiet_after = 300;
  double start_timeout = 1800;
  int recent_events = 200;
};

}  // namespace batchsight
