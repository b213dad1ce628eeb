#pragma once

#include <string>
#include <vector>

#include "scrapers/model/units.h"

// The kernel gives counters, and gmond gives rates and shares. A reader fills the kind that it has.
namespace batchsight {

struct CpuMode {
  std::string name;  // user, nice, system, idle, iowait, irq, softirq or steal.
  Amount seconds;    // Since boot, over all CPUs.
  Amount ratio;      // Of all CPUs' time, lately.
};

// A network interface or an InfiniBand port.
struct Link {
  std::string name;  // Empty for the sum over all of a host's.
  Amount received_bytes;
  Amount sent_bytes;
  Amount received_packets;
  Amount sent_packets;
  Amount errors;
  Amount received_bytes_per_second;
  Amount sent_bytes_per_second;
  Amount received_packets_per_second;
  Amount sent_packets_per_second;
  Amount speed_bytes_per_second;
  Amount active;  // 1 or 0.
};

struct Disk {
  std::string name;
  Amount read_bytes;
  Amount written_bytes;
  Amount busy_seconds;
};

// The node role polls these apart from the Host, because a mount can hang.
struct Filesystem {
  std::string mountpoint;  // Empty for the sum over all of a host's.
  Amount size_bytes;
  Amount available_bytes;  // To users other than root.
};

// What one of the node's meters has measured since the node role started. Neither figure falls.
struct EnergyMeter {
  std::string name;  // rapl, acpi, cray or ipmi.
  double joules = 0;
  double seconds = 0;  // The time that `joules` covers. A gap adds to neither.
};

struct StorageTraffic {
  double read_bytes = 0;
  double written_bytes = 0;
  double reads = 0;
  double writes = 0;
  double metadata_operations = 0;
};

// This node's use of an NFS server or a Lustre file system since the node role started.
struct SharedStorage {
  std::string type;  // nfs or lustre.
  std::string name;
  StorageTraffic traffic;
};

// A machine as its own kernel sees it. `Node` is the scheduler's view.
struct Host {
  std::string node;  // Empty in the node role, which describes only its own machine.
  std::string os;
  std::string os_release;
  std::string machine;
  Instant boot_time;

  Amount cpus;
  Amount cpu_hertz;
  Amount load1;
  Amount load5;
  Amount load15;
  std::vector<CpuMode> cpu_modes;
  Amount processes;  // Threads too.
  Amount processes_running;

  Amount memory_bytes;
  Amount memory_free_bytes;
  Amount memory_available_bytes;
  Amount memory_buffers_bytes;
  Amount memory_cached_bytes;  // Includes `memory_shared_bytes`.
  Amount memory_shared_bytes;
  Amount swap_bytes;
  Amount swap_free_bytes;

  std::vector<Link> network;
  std::vector<Link> infiniband;
  std::vector<Disk> disks;
  std::vector<Filesystem> filesystems;
  Amount fullest_filesystem_ratio;  // Where `filesystems` holds only a sum.
};

}  // namespace batchsight
