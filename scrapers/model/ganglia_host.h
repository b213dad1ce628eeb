#pragma once

#include <string>
#include <vector>

#include "scrapers/model/host.h"

namespace batchsight {

// A number that a site sends with gmetric or a module of its own.
struct CustomValue {
  std::string name;
  std::string unit;
  double value = 0;
};

struct GangliaHost {
  Host host;  // `node` is Ganglia's name for it. One that is not `up` has nothing else.
  bool up = false;
  std::vector<CustomValue> custom_values;
};

}  // namespace batchsight
