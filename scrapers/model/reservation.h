#pragma once

#include <string>
#include <vector>

#include "scrapers/model/units.h"

namespace batchsight {

struct Reservation {
  std::string name;
  std::string queue;
  std::string users;     // As the scheduler lists them.
  std::string accounts;  // Likewise.
  bool active = false;
  bool maintenance = false;
  Instant start_time;
  Instant end_time;
  Amount cpus;
  std::vector<std::string> nodes;
};

}  // namespace batchsight
