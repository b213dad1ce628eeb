#include "scrapers/energy/steps.h"

#include <utility>

namespace batchsight::energy {
namespace {

// Hardware updates a counter at its own pace, so a reading can be this much older than it looks.
constexpr double kUpdateSeconds = 2;

Amount RiseOf(const Counter& before, const Counter& now, double seconds) {
  const double most = now.most_watts * (seconds + kUpdateSeconds);
  if (now.range_joules && most >= *now.range_joules) return std::nullopt;
  double rise = now.joules - before.joules;
  if (rise < 0) rise += now.range_joules.value_or(0);
  return rise >= 0 && rise <= most ? Amount(rise) : std::nullopt;
}

}  // namespace

std::optional<Step> CounterSteps::Next(double time, std::vector<Counter> counters) {
  const double seconds = time - time_;
  Amount joules = counters.size() == last_.size() ? Amount(0) : std::nullopt;
  for (size_t i = 0; joules && i < counters.size(); ++i) {
    const Amount rise = RiseOf(last_[i], counters[i], seconds);
    joules = rise ? Amount(*joules + *rise) : std::nullopt;
  }
  // The next update will bring the energy of this time too.
  if (joules == 0 && seconds < kUpdateSeconds) return std::nullopt;
  time_ = time;
  last_ = std::move(counters);
  // A virtual machine may show counters that stand still. No running node draws nothing.
  if (!joules || joules == 0) return std::nullopt;
  return Step{*joules, seconds};
}

std::optional<Step> PowerSteps::Next(double time, double watts) {
  const double seconds = time - std::exchange(time_, time);
  const Amount before = std::exchange(watts_, watts);
  if (!before || seconds > longest_seconds_) return std::nullopt;
  return Step{(*before + watts) / 2 * seconds, seconds};
}

}  // namespace batchsight::energy
