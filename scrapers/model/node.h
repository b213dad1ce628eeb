#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "scrapers/model/units.h"

namespace batchsight {

enum class NodeState : uint8_t { kUp, kDraining, kDrained, kDown, kMaintenance, kUnknown };
enum class Power : uint8_t { kOn, kOff, kStarting, kStopping };

// The label values.
std::string_view Name(NodeState state);
std::string_view Name(Power power);

// A node's GPUs of one model. Each MIG slice counts as one GPU; shards count as none.
struct GpuPool {
  std::string model;  // Empty where the site names none.
  Amount total;
  Amount allocated;
  Amount shared;  // Not allocated whole, but in use through shards.
  Amount shards;
  Amount shards_allocated;
};

// One host, however many queues hold it. A host that does not report has no load or free memory.
struct Node {
  std::string name;
  std::string address;  // A host name or IP address, where `name` is not how to reach it.
  NodeState state = NodeState::kUnknown;
  Power power = Power::kOn;
  std::string native_state;
  bool reserved = false;   // Inside an active reservation, so not open to other jobs.
  bool exclusive = false;  // Its jobs keep others out, so what they do not hold counts as reserved.
  bool cloud = false;      // The scheduler itself says that it comes and goes.
  std::string reason;      // Why it is out of service.
  Instant reason_time;
  Instant boot_time;

  std::vector<std::string> queues;
  std::vector<std::string> features;
  std::vector<std::string> host_groups;  // Those that the scheduler defines.
  std::string architecture;              // The host type in LSF.
  std::string model;

  Amount cpus;
  Amount cpus_allocated;
  Amount cpus_withheld;  // Part of `cpus`, but never given to jobs.
  Amount cpus_reserved;  // Part of `cpus` that active reservations keep, and no job holds.
  Amount memory_bytes;
  Amount memory_allocated_bytes;
  Amount memory_withheld_bytes;  // Part of `memory_bytes`, but never given to jobs.
  Amount memory_free_bytes;
  Amount swap_bytes;
  Amount swap_free_bytes;
  Amount load1;
  Amount cpu_utilization_ratio;
  Amount pages_per_second;
  Amount power_watts;
  Amount cpu_factor;  // Speed against the site's reference host.
  Amount processors;  // Those of the hardware, where `cpus` counts job slots.
  // The parts of `cpus_allocated`, where the scheduler tells them apart.
  Amount slots_running;
  Amount slots_system_suspended;
  Amount slots_user_suspended;
  Amount slots_reserved;
  std::vector<GpuPool> gpus;
};

}  // namespace batchsight
