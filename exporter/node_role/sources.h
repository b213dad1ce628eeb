#pragma once

#include <array>
#include <functional>
#include <string_view>
#include <vector>

#include "exporter/polling/options.h"
#include "exporter/polling/polled_source.h"
#include "scrapers/host/kernel_files.h"
#include "scrapers/io/clock.h"
#include "scrapers/io/command.h"

namespace batchsight {

inline constexpr auto kNodeSourceNames = std::to_array<std::string_view>(
    {"cgroup", "host", "filesystem", "gpu", "xid", "energy", "storage"});

// The flags of `batchsight node` with which the source `gpu` starts its child processes.
inline constexpr const char* kNvmlFlag = "--sample-nvml";
inline constexpr const char* kAmdgpuFlag = "--sample-amdgpu";
inline constexpr const char* kNoGpuActivityFlag = "--no-gpu.activity";

struct NodeSourceOptions {
  HostPaths paths;
  bool with_ipmi = false;
  bool without_gpu_activity = false;
};

// The table of the node role's sources. `latest` gives what they have all read so far, and is
// called only during polls. `commands` and `clock` outlive the sources.
std::vector<PolledSource> NodeSources(const NodeSourceOptions& options, const PollOptions& poll,
                                      CommandRunner& commands, const Clock& clock,
                                      std::function<Snapshot()> latest);

// `poll`, with the intervals that those sources cannot do without.
PollOptions WithNodeIntervals(PollOptions poll);

}  // namespace batchsight
