#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "scrapers/model/host.h"

namespace batchsight::storage {

// The kernel's counters of one superblock.
struct Superblock {
  std::string name;  // Of its server or file system.
  Amount age_seconds;
  std::optional<StorageTraffic> traffic;  // Unknown if they cannot be read.
};

// By an id that no other superblock has at the same time.
using Superblocks = std::map<std::string, Superblock>;

// Adds up the superblocks of one type of file system by name. The totals start at 0 and never
// fall, whatever is mounted or unmounted.
class Totals {
 public:
  // Any further names are counted together as "other".
  static constexpr size_t kMostNames = 32;

  // Takes in all that are mounted at `time`, in seconds on a steady clock.
  void Add(double time, Superblocks mounted);
  void AppendTo(std::vector<SharedStorage>& records, std::string_view type) const;

 private:
  std::optional<StorageTraffic> StartOf(const std::string& id, const Superblock& now,
                                        double time) const;

  Instant time_;
  Superblocks last_;
  std::map<std::string, StorageTraffic> totals_;
};

}  // namespace batchsight::storage
