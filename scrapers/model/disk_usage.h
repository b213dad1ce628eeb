#pragma once

#include <string>

#include "scrapers/model/units.h"

namespace batchsight {

// A figure and its limits. No limit is unknown.
struct Quota {
  Amount used;
  Amount soft_limit;
  Amount hard_limit;
};

// What one user, group or project keeps on one file system.
struct DiskUsage {
  std::string filesystem;
  std::string scope;  // The GPFS fileset or BeeGFS pool, where quotas are kept for each.
  std::string kind;   // "user", "group" or "project".
  std::string owner;
  Quota bytes;
  Quota inodes;
};

}  // namespace batchsight
