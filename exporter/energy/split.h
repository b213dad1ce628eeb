#pragma once

#include <span>
#include <vector>

#include "exporter/energy/node_meters.h"

namespace batchsight {

// One job's part in one node, over the time of a NodeEnergy.
struct JobOnMeter {
  ShortText raw_id;
  double presence = 0;  // The part of that time for which it ran, from 0 to 1.
  // What it held and kept busy there while it ran.
  double cpus = 0;
  double gpus = 0;
  double busy_cpus = 0;
};

struct MeteredNode {
  double idle_joules = 0;             // Part of NodeEnergy::host_joules.
  double cpus = 0;                    // 0 if its jobs have all of it between them.
  double other_busy_cpus = 0;         // In jobs that the scheduler has not listed.
  std::span<const GpuEvidence> gpus;  // Whose each card or slice is.
};

// Each job's joules: idle power by the CPUs that it holds, the rest by those that it keeps busy,
// and a card's energy if it is the holder. They add up to at most `energy.Total()`; no job holds
// the rest.
std::vector<double> SplitEnergy(const NodeEnergy& energy, const MeteredNode& node,
                                std::span<const JobOnMeter> jobs);

}  // namespace batchsight
