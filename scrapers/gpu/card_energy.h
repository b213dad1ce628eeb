#pragma once

#include <map>
#include <string>
#include <vector>

#include "scrapers/energy/steps.h"
#include "scrapers/model/gpu.h"

namespace batchsight::gpu {

// Keeps each card's energy since the node role started, so that it never falls. It goes by the
// driver's counter, and by power where that is missing or has started again.
class CardEnergy {
 public:
  // Power is not integrated over a time of more than `longest_seconds` between readings.
  explicit CardEnergy(double longest_seconds) : longest_seconds_(longest_seconds) {}

  // Sets `energy_joules` of each card that has a counter or a power at `time`, in steady seconds.
  void Update(double time, std::vector<Gpu>& gpus);

 private:
  struct Card {
    energy::PowerSteps power;
    energy::CounterSteps counter;
    std::string uuid;
    double counted_until = 0;
    double joules = 0;
  };

  double longest_seconds_;
  std::map<std::string, Card> cards_;  // By the label `gpu`.
};

}  // namespace batchsight::gpu
