#include "scrapers/gpu/card_energy.h"

#include <optional>

namespace batchsight::gpu {
namespace {

constexpr double kMostCardWatts = 5000;
// Without persistence mode the driver restarts for each reading, and its counter stays near 0.
constexpr double kLeastCardWatts = 1;
constexpr double kRoundingSeconds = 1e-3;

}  // namespace

void CardEnergy::Update(double time, std::vector<Gpu>& gpus) {
  for (Gpu& gpu : gpus) {
    const bool has_power = gpu.power_watts >= 0 && gpu.power_watts <= kMostCardWatts;
    if (!gpu.mig.empty() || (!has_power && !gpu.driver_energy_joules)) continue;
    const Card fresh{.power = energy::PowerSteps(longest_seconds_), .uuid = gpu.uuid};
    Card& card = cards_.try_emplace(gpu.index, fresh).first->second;
    // Numbers shift when a card leaves the bus.
    if (card.uuid != gpu.uuid)
      card = {.power = fresh.power, .uuid = gpu.uuid, .joules = card.joules};

    // A step that reaches back past a missed reading may cover time that the other kind counted.
    const auto is_new = [&](const std::optional<energy::Step>& step) {
      return step && time - step->seconds >= card.counted_until - kRoundingSeconds;
    };
    std::optional<energy::Step> step;
    if (has_power) step = card.power.Next(time, *gpu.power_watts);
    if (gpu.driver_energy_joules) {
      const std::optional<energy::Step> rise =
          card.counter.Next(time, {{*gpu.driver_energy_joules, std::nullopt, kMostCardWatts}});
      if (is_new(rise) && rise->joules >= kLeastCardWatts * rise->seconds) step = rise;
    }
    if (is_new(step)) {
      card.joules += step->joules;
      card.counted_until = time;
    }
    gpu.energy_joules = card.joules;
  }
}

}  // namespace batchsight::gpu
