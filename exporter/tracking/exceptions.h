#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "scrapers/model/job.h"

namespace batchsight {

// All times are in seconds.
struct Thresholds {
  double idle_window = 3600;
  double idle_below = 0.02;
  Amount overrun_after;
  double overrun_grace = 300;
  double underrun_before = 120;
};

struct ExceptionRules {
  Thresholds general;
  // Complete sets: what a queue does not change is copied from `general`.
  std::map<std::string, Thresholds, std::less<>> queues;

  const Thresholds& For(std::string_view queue) const;
};

inline constexpr std::string_view kIdle = "idle";
inline constexpr std::string_view kOverrun = "overrun";

// Values of the `exception` label, each once. They may point into `job`.
std::vector<std::string_view> ExceptionsOf(const Job& job, const ExceptionRules& rules);

}  // namespace batchsight
