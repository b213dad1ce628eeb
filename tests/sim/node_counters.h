#pragma once

#include "tests/sim/node_page.h"

namespace batchsight::sim {

// The utilisation of GPU number `gpu` of a node, which `job` holds.
double GpuUtilization(const Job& job, int gpu, Seconds now);
// The power of a whole card at that utilisation.
double GpuWatts(const Hardware& hardware, double utilization);

// Adds what `job` did on its GPUs between `boot_time` and `now`.
void AddGpuToil(const Job& job, Seconds boot_time, Seconds now, Toil& toil);

// Energy, XID errors and shared storage of the machine at `place` in the cluster.
void PrintNodeCounters(const Cluster& cluster, size_t place, const Toil& toil);

}  // namespace batchsight::sim
