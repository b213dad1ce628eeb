#pragma once

#include <memory>
#include <string>
#include <vector>

#include "scrapers/model/node_evidence.h"

namespace re2 {
class RE2;
}

namespace batchsight {

inline constexpr double kJoulesPerKwh = 3.6e6;

// What turns the energy of nodes into that of the facility, into emissions and into money.
struct EnergyFactors {
  bool operator==(const EnergyFactors&) const = default;

  Amount FacilityJoules(Amount joules) const {
    return Scaled(joules, pue ? kJoulesPerKwh : Amount());
  }
  Amount Grams(Amount joules) const { return Scaled(joules, grams_per_kwh); }
  Amount Cost(Amount joules) const { return Scaled(joules, price_per_kwh); }

  Amount pue;
  Amount grams_per_kwh;
  Amount price_per_kwh;

 private:
  Amount Scaled(Amount joules, Amount per_kwh) const {
    return joules && per_kwh ? *joules / kJoulesPerKwh * pue.value_or(1) * *per_kwh : Amount();
  }
};

struct IdlePower {
  std::shared_ptr<const re2::RE2> nodes;  // Must match a node's whole name.
  double watts = 0;
};

struct EnergyOptions {
  EnergyFactors factors;
  std::vector<IdlePower> idle;  // The first that matches holds.
  std::vector<Meter>
      without_gpus;  // Meters that leave the GPUs out at this site, as RAPL always does.
};

}  // namespace batchsight
