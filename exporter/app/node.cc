#include "exporter/app/node.h"

#include <unistd.h>

#include <chrono>
#include <memory>

#include "exporter/app/findings.h"
#include "exporter/app/flags.h"
#include "exporter/app/role.h"
#include "exporter/app/stop_signal.h"
#include "exporter/app/subcommands.h"
#include "exporter/exposition/text_page.h"
#include "exporter/metrics/catalog.h"
#include "exporter/node_role/sources.h"
#include "exporter/snapshot/process_usage.h"
#include "exporter/web/pages.h"
#include "fmt/format.h"
#include "scrapers/gpu/amdgpu.h"
#include "scrapers/gpu/amdgpu_lines.h"
#include "scrapers/gpu/nvml_sampler.h"
#include "scrapers/host/kernel_files.h"
#include "scrapers/io/process_runner.h"
#include "scrapers/text/strings.h"
#include "spdlog/spdlog.h"

namespace batchsight {
namespace {

constexpr std::string_view kWithoutRoot =
    "Without root, other users' environments cannot be read. Unless the scheduler lists a job's "
    "devices in its cgroup, a GPU is then tied to the job only while the job uses it. Where /proc "
    "is mounted with hidepid, a Slurm 26.05 job is shown under its SLUID and not its id.";

struct NodeOptions {
  Config config{.listen_address = "127.0.0.1:10342",
                // A counter that stands still passes for idleness, so old data goes early.
                .poll = {.interval = 15, .timeout = 10, .max_age = 0}};
  std::string node;
  NodeSourceOptions sources;
  std::vector<std::string> nvml_targets;
  std::vector<std::string> amdgpu_addresses;
  bool once = false;
  bool check = false;
};

// The child process that talks to NVIDIA's driver.
int PrintNvmlSamples(const NodeOptions& options) {
  const absl::StatusOr<std::string> lines =
      gpu::SampleNvml(options.nvml_targets, !options.sources.without_gpu_activity);
  if (!lines.ok()) {
    fmt::print(stderr, "{}\n", MessageOf(lines.status()));
    return kExitFailure;
  }
  fmt::print("{}", *lines);
  return 0;
}

// The one that talks to AMD's.
int PrintAmdgpuSamples(const NodeOptions& options) {
  const Directory sys(options.sources.paths.sysfs);
  fmt::print("{}", gpu::AmdgpuLines(gpu::ReadAmdgpu(sys, options.amdgpu_addresses)));
  return 0;
}

int CheckNode(const Role& role, const Config& config) {
  // The findings say all that the log would.
  if (config.log_level != "debug") spdlog::set_level(spdlog::level::off);
  const StopSignal stop(role.cancel, kExitFailure);
  const std::vector<Finding> findings = ExamineNode(role.monitor);
  return stop.received() ? kExitFailure : PrintFindings(findings);
}

int RunNode(const NodeOptions& options) {
  if (!options.nvml_targets.empty()) return PrintNvmlSamples(options);
  if (!options.amdgpu_addresses.empty()) return PrintAmdgpuSamples(options);
  const Config& config = options.config;
  ProcessRunner runner(
      {std::chrono::duration<double>(config.poll.timeout), config.poll.max_reply_bytes});
  const SystemClock clock;
  SourceMonitor monitor(NodeSources(options.sources, config.poll, runner, clock,
                                    [&monitor] { return monitor.Current().snapshot; }),
                        WithNodeIntervals(config.poll), clock);

  const auto health = [&](const SourceMonitor::State& state) {
    return Health{.version = BATCHSIGHT_VERSION,
                  .cluster = config.cluster,
                  .sources = state.health,
                  .process = ReadProcessUsage()};
  };
  const auto render = [&](const SourceMonitor::State& state, const TextSink& sink) {
    TextPage page(config.metrics.labels, {{"cluster", config.cluster}, {"node", options.node}},
                  sink);
    WriteNodeRolePage(state.snapshot, health(state), config.metrics, page);
    page.Finish();
  };
  Role role{"this node", monitor, render, [&] { runner.Cancel(); }};
  role.connections = 40;  // Few read it, and each thread takes memory from the jobs.
  if (options.check) return CheckNode(role, config);
  if (options.once) return PrintOnce(role);

  const std::string_view note = geteuid() == 0 ? "" : kWithoutRoot;
  if (!note.empty()) spdlog::info("{}", note);
  const auto status_page = [&](const Request&) {
    return web::NodeStatusPage(health(monitor.Current()), UnixSeconds(clock), options.node, note);
  };
  return ServeRole(role, config, {{"/", status_page}});
}

void AddDirectoryFlag(CLI::App& command, const std::string& name, std::string& target,
                      const std::string& help) {
  AddCustomFlag(command, name, "DIR", target, help, [&target](const std::string& path) {
    target = path;
    return absl::ErrnoToStatus(Directory(path).error(), path);
  });
}

}  // namespace

void AddNodeSubcommand(Program& program) {
  const auto options = std::make_shared<NodeOptions>();
  Config& config = options->config;
  CLI::App& command =
      AddSubcommand(program, "node", "Serve /metrics of this node and the jobs on it", config,
                    [options](const Config&) { return RunNode(*options); });
  AddTextFlag(command, "--cluster", "NAME", config.cluster,
              "Value of the label cluster (default: from the scrape target)");
  AddTextFlag(command, "--node", "NAME", options->node,
              "Value of the label node (default: from the scrape target)");
  command.add_flag("--once", options->once, "Print the metrics and exit");
  command.add_flag("--check", options->check,
                   "Report what cannot be read or matched, with remedies, and exit");
  AddWebFlags(command, config);
  AddSecondsFlag(command, "--poll.interval", config.poll.interval, "Time between readings");
  AddSecondsFlag(command, "--poll.timeout", config.poll.timeout,
                 "Time that a command or a file system may take to answer");
  AddDirectoryFlag(command, "--path.procfs", options->sources.paths.procfs,
                   "Path of the node's /proc");
  AddDirectoryFlag(command, "--path.sysfs", options->sources.paths.sysfs,
                   "Path of the node's /sys");
  AddDirectoryFlag(command, "--path.rootfs", options->sources.paths.rootfs,
                   "Path of the node's root file system");
  command.add_flag("--energy.ipmi", options->sources.with_ipmi,
                   "Also read the node's power from its BMC, with ipmitool");
  command.add_flag(kNoGpuActivityFlag, options->sources.without_gpu_activity,
                   "Do not measure the activity of NVIDIA GPUs");
  // Not for users: the source `gpu` runs this program again with these.
  command.add_option(kNvmlFlag, options->nvml_targets)->group("");
  command.add_option(kAmdgpuFlag, options->amdgpu_addresses)->group("");
  for (const std::string_view source : kNodeSourceNames) {
    AddCollectorFlags(command, source, config.poll);
  }
}

}  // namespace batchsight
