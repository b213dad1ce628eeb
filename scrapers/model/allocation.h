#pragma once

#include <string>

#include "scrapers/model/units.h"

namespace batchsight {

// A budget that the scheduler itself keeps, such as Slurm's GrpTRESMins.
struct Allocation {
  std::string account;
  std::string user;  // Empty if the whole account shares it.
  std::string qos;   // Set alone, for a budget on a QOS.
  std::string pool;  // "cpu", "gpu" or "billing".
  double limit_hours = 0;
  // The scheduler's own count against the limit, with running jobs. It may decay: never a bill.
  Amount counted_hours;
};

}  // namespace batchsight
