#pragma once

#include <optional>
#include <vector>

#include "scrapers/model/units.h"

// From the readings of a meter to the energy between them. Times are seconds on a steady clock.
namespace batchsight::energy {

struct Step {
  double joules = 0;
  double seconds = 0;
};

// One reading of a hardware counter.
struct Counter {
  double joules = 0;
  Amount range_joules;    // It wraps to 0 here. Unknown for a counter that never wraps.
  double most_watts = 0;  // More than what it measures can draw.
};

// Follows counters that together make one meter, such as the packages and DRAM of a node.
class CounterSteps {
 public:
  // The energy since the last reading. It is unknown if any of the counters may have wrapped
  // unseen, was reset or jumped, and if none has moved.
  std::optional<Step> Next(double time, std::vector<Counter> counters);

 private:
  double time_ = 0;
  std::vector<Counter> last_;
};

// Follows a meter that gives power, by the trapezoidal rule.
class PowerSteps {
 public:
  explicit PowerSteps(double longest_seconds) : longest_seconds_(longest_seconds) {}

  // The energy since the last reading. It is unknown if that is over `longest_seconds` old.
  std::optional<Step> Next(double time, double watts);

 private:
  double longest_seconds_;
  double time_ = 0;
  Amount watts_;
};

}  // namespace batchsight::energy
