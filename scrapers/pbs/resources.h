#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "scrapers/model/job.h"
#include "scrapers/pbs/dialect.h"

namespace batchsight::pbs {

// The attributes that say what a job asked for and was given, in qstat and accounting alike.
struct ResourceText {
  // Only for a job that has started: a requeued one may keep those of its last run.
  std::string_view exec_host;
  std::string_view exec_gpus;
  // From Resource_List.
  std::string_view nodes;
  std::string_view procs;
  std::string_view ncpus;
  std::string_view ngpus;
  std::string_view nodect;
  std::string_view mem;
  std::string_view pmem;
};

struct Holding {
  Resources resources;
  std::vector<std::string> hosts;
};

Holding ReadResources(const ResourceText& text, Dialect dialect);

}  // namespace batchsight::pbs
