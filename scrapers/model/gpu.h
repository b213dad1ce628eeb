#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "scrapers/model/units.h"

namespace batchsight {

// A card, or one MIG slice of a card. The memory of a sliced card is on its slices alone, so that
// sums count each byte once.
struct Gpu {
  std::string index;  // The card's number, as the vendor's tool prints it.
  std::string mig;    // The slice's device number on that card; empty for the card itself.
  std::string model;
  std::string uuid;
  std::string driver_version;

  Amount utilization_ratio;
  Amount sm_active_ratio;
  Amount tensor_active_ratio;
  Amount memory_bandwidth_ratio;
  Amount driver_energy_joules;  // The driver's counter, which starts again when it is reloaded.
  Amount energy_joules;         // Since the node role started.
  Amount memory_used_bytes;
  Amount memory_bytes;
  Amount power_watts;
  Amount power_limit_watts;
  Amount temperature_celsius;
  Amount memory_temperature_celsius;
  Amount clock_hertz;
  Amount max_clock_hertz;
  Amount memory_clock_hertz;
  Amount corrected_errors;  // ECC errors since the driver was loaded.
  Amount uncorrected_errors;
  Amount pcie_replays;
  // Whether each holds now, by label value. One that the card cannot report is left out.
  std::map<std::string, bool> throttling;
  std::map<std::string, bool> faults;

  // What a scheduler, the kernel or another tool may know it by.
  std::string pci_address;           // "0000:3b:00.0".
  std::optional<int> device_number;  // The N of /dev/nvidiaN, which need not be `index`.
  std::optional<int> render_number;  // For AMD, the N of /dev/dri/renderDN.
  std::optional<int> instance_id;    // For a MIG slice, its GPU instance. Slices may share one.
  std::vector<int> pids;
};

// The errors with one XID code that NVIDIA's driver has logged for one card.
struct XidErrors {
  struct Latest {
    std::string job_id;  // Empty if no job is known to have held the card.
    double time = 0;     // In Unix seconds.
  };

  std::string gpu;  // As Gpu::index.
  std::string xid;
  double count = 0;            // Since the node role started.
  std::vector<Latest> recent;  // One for each job that had such an error lately.
};

}  // namespace batchsight
