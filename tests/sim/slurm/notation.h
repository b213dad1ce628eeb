#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tests/sim/schedule.h"

namespace batchsight::sim::slurm {

// "1-02:03:04" or "02:03:04", as scontrol writes it.
std::string LongDuration(Seconds duration);
// "1-02:03:04", "2:03:04" or "3:04", as squeue writes it.
std::string ShortDuration(Seconds duration);
std::string EndState(Outcome outcome);
// "48G" or "1.50T".
std::string Memory(int64_t gib);
// ",gres/gpu=2,gres/gpu:a100=2"; empty for no GPUs.
std::string GpuTres(const Hardware& hardware, int64_t gpus);
// "cpu[001-004,009],mem001" for these indexes into layout.machines, in ascending order.
std::string HostList(const Layout& layout, const std::vector<int>& machines);

}  // namespace batchsight::sim::slurm
