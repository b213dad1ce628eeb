#include "exporter/node_role/sources.h"

#include <algorithm>
#include <chrono>
#include <memory>
#include <utility>

#include "exporter/node_role/xid_reader.h"
#include "scrapers/cgroup/job_reader.h"
#include "scrapers/energy/meter_reader.h"
#include "scrapers/gpu/source.h"
#include "scrapers/host/filesystem_reader.h"
#include "scrapers/host/host_reader.h"
#include "scrapers/storage/storage_reader.h"

namespace batchsight {
namespace {

std::vector<std::string> GpuChildCommand(const NodeSourceOptions& options, const char* flag) {
  // This is the running program even after an upgrade has replaced its file.
  std::vector<std::string> argv = {"/proc/self/exe", "node", "--path.sysfs", options.paths.sysfs};
  if (options.without_gpu_activity) argv.emplace_back(kNoGpuActivityFlag);
  argv.emplace_back(flag);
  return argv;
}

// It is a source of its own because the worst errors make `gpu` fail.
PolledSource XidSource(const HostPaths& paths, const Clock& clock,
                       std::function<Snapshot()> latest) {
  const auto reader = std::make_shared<XidReader>(paths, clock, std::move(latest));
  PolledSource source = WithoutStages(MakeSource("xid", 1, [reader] { return reader->Read(); }));
  source.follows = "gpu";
  return source;
}

}  // namespace

std::vector<PolledSource> NodeSources(const NodeSourceOptions& options, const PollOptions& poll,
                                      CommandRunner& commands, const Clock& clock,
                                      std::function<Snapshot()> latest) {
  const HostPaths& paths = options.paths;
  const std::chrono::duration<double> timeout(poll.timeout);
  CommandRunner* const ipmi = options.with_ipmi ? &commands : nullptr;
  return {
      WithoutStages(MakeSource("cgroup", 1, cgroup::JobReader(paths))),
      WithoutStages(MakeSource("host", 1, host::HostReader(paths))),
      WithoutStages(MakeSource("filesystem", 4, host::FilesystemReader(paths, timeout))),
      WithoutStages(gpu::GpuSource(commands, clock,
                                   {paths.sysfs, poll.interval, GpuChildCommand(options, kNvmlFlag),
                                    GpuChildCommand(options, kAmdgpuFlag)})),
      XidSource(paths, clock, std::move(latest)),
      WithoutStages(MakeSource("energy", 1, energy::MeterReader(paths.sysfs, clock, ipmi))),
      WithoutStages(MakeSource("storage", 1, storage::StorageReader(paths, clock))),
  };
}

PollOptions WithNodeIntervals(PollOptions poll) {
  poll.source_intervals["energy"] = std::min(poll.interval, energy::kLongestPollSeconds);
  return poll;
}

}  // namespace batchsight
