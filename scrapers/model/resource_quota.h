#pragma once

#include <string>

#include "scrapers/model/units.h"

namespace batchsight {

// A cap on how much of one resource some jobs may hold at once.
struct ResourceQuota {
  std::string rule;
  std::string resource;
  // Which jobs count, as the scheduler lists them: "alice", "@staff,!bob". Empty means all.
  std::string users;
  std::string projects;
  std::string queues;
  std::string hosts;
  std::string parallel_environments;

  Amount limit;  // A count, bytes or seconds.
  Amount used;
};

}  // namespace batchsight
