#pragma once

#include <string>
#include <vector>

#include "scrapers/host/kernel_files.h"

namespace batchsight::energy {

struct RaplZone {
  bool operator==(const RaplZone&) const = default;

  std::string file;  // Its counter, in microjoules.
  Amount range_joules;
  bool is_dram = false;
};

// Where this node's meters are. Paths are relative to /sys.
struct MeterFiles {
  std::vector<RaplZone> rapl;     // Those that do not overlap: the packages and DRAM.
  std::vector<std::string> acpi;  // Each holds microwatts.
  std::string cray;               // Empty if there is none.
};

// It reads no meter, and needs no permission.
MeterFiles FindMeterFiles(const Directory& sys);

}  // namespace batchsight::energy
