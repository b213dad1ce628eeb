#include "tests/sim/node_role.h"

#include <fmt/format.h>

#include <cmath>
#include <string>
#include <vector>

#include "tests/sim/node_counters.h"

namespace batchsight::sim {
namespace {

constexpr double kGibibyte = 1 << 30;
constexpr double kSystemShare = 0.04;  // Of a job's CPU time.
constexpr double kPacketBytes = 1400;
// Bytes for each second of CPU time.
constexpr double kReads = 60e3;
constexpr double kWrites = 25e3;
constexpr double kEthernet = 90e3;
constexpr double kMessages = 6e6;

class NodePage {
 public:
  explicit NodePage(const Machine& machine) : machine_(machine) {}

  void Add(std::string_view metric, double value, std::string_view labels = "") const {
    PrintSeries(machine_, metric, value, labels);
  }

  void AddHost(const NodeStatus& node, const Toil& toil, Seconds now) const {
    const Hardware& hardware = *machine_.hardware;
    Add("host_info", 1, R"(os="Linux",release="6.1.0",machine="x86_64")");
    Add("host_boot_timestamp_seconds", node.boot_time);
    Add("host_cpus", hardware.cpus);
    for (const char* load : {"host_load1", "host_load5", "host_load15"})
      Add(load, node.load + 0.05);
    Add("host_ganglia_value", 21 + 6 * node.load / hardware.cpus,
        R"(metric="inlet_temp",unit="C")");
    Add("host_processes", 600 + node.cpus);
    Add("host_processes_running", 1 + std::round(node.load));

    double used = 3 * kGibibyte;
    for (const Job& job : toil.running)
      used += static_cast<double>(job.MemoryBytes(now)) / job.machines;
    const double memory = hardware.memory_gib * kGibibyte;
    const double cached = (memory - used) / 5;
    Add("host_memory_bytes", memory);
    Add("host_memory_free_bytes", memory - used - cached);
    Add("host_memory_cached_bytes", cached);
    Add("host_memory_buffers_bytes", kGibibyte / 4);
    Add("host_memory_shared_bytes", cached / 10);
    Add("host_swap_bytes", 8 * kGibibyte);
    Add("host_swap_free_bytes", 8 * kGibibyte * (1 - std::pow(used / memory, 4)));
    Add("host_filesystem_bytes", 900 * kGibibyte, R"(mountpoint="/")");
    Add("host_filesystem_available_bytes", (840 - 5 * node.cpus) * kGibibyte, R"(mountpoint="/")");

    const double busy = toil.cpu_seconds;
    const double idle = static_cast<double>(hardware.cpus * (now - node.boot_time)) - busy;
    Add("host_cpu_seconds_total", busy * (1 - kSystemShare), R"(mode="user")");
    Add("host_cpu_seconds_total", busy * kSystemShare, R"(mode="system")");
    Add("host_cpu_seconds_total", idle * 0.03, R"(mode="iowait")");
    Add("host_cpu_seconds_total", idle * 0.97, R"(mode="idle")");
    Add("host_cpu_seconds_total", 0, R"(mode="steal")");
    for (const auto& [direction, share] : {std::pair{"received", 1.0}, {"sent", 0.4}}) {
      const double bytes = busy * kEthernet * share;
      Add(fmt::format("host_network_{}_bytes_total", direction), bytes, R"(device="eth0")");
      Add(fmt::format("host_network_{}_packets_total", direction), bytes / kPacketBytes,
          R"(device="eth0")");
      if (hardware.features.find("ib") == std::string_view::npos) continue;
      Add(fmt::format("host_infiniband_{}_bytes_total", direction),
          toil.parallel_cpu_seconds * kMessages + 8 * bytes, R"(port="mlx5_0:1")");
    }
    Add("host_disk_read_bytes_total", busy * kReads, R"(device="nvme0n1")");
    Add("host_disk_written_bytes_total", busy * kWrites, R"(device="nvme0n1")");
  }

  void AddJob(const Job& job, Seconds now) const {
    const std::string id = fmt::format("job_id=\"{}\"", job.id);
    const double cpu_seconds = job.CpuSeconds(now) / job.machines;
    const double memory = static_cast<double>(job.MemoryBytes(now)) / job.machines;
    Add("job_node_cpu_used_seconds_total", cpu_seconds, id);
    Add("job_node_cpus", job.work->cpus, id);
    Add("job_node_memory_used_bytes", memory, id);
    Add("job_node_memory_cache_bytes", 0, id);
    Add("job_node_memory_peak_bytes", memory, id);
    Add("job_node_memory_limit_bytes", job.work->memory_gib * kGibibyte, id);
    Add("job_node_oom_kills_total", 0, id);
    Add("job_node_read_bytes_total", cpu_seconds * kReads, id);
    Add("job_node_written_bytes_total", cpu_seconds * kWrites, id);
    Add("job_node_processes", 2 + std::round(job.work->cpus * job.cpu_efficiency), id);
  }

  void AddGpu(int gpu, const Toil& toil, Seconds now) const {
    const Hardware& hardware = *machine_.hardware;
    const bool is_slice = &hardware == &kMigNode;
    const std::string id =
        is_slice ? fmt::format(R"(gpu="0",mig="{}")", gpu) : fmt::format("gpu=\"{}\"", gpu);
    double busy = 0;
    double reach = 0;  // The share of the multiprocessors that the job's kernels fill.
    for (const Job& job : toil.running) {
      const int own = gpu - job.first_gpu;
      if (own < 0 || own >= job.work->gpus) continue;
      Add("gpu_job_info", 1, fmt::format("{},job_id=\"{}\"", id, job.id));
      busy = GpuUtilization(job, gpu, now);
      reach = 0.6 + 0.05 * (job.id % 8);
    }
    const double memory = (is_slice ? 10 : 80) * kGibibyte;
    Add("gpu_info", 1,
        fmt::format(R"({},model="{}",driver_version="550.90.07")", id, hardware.gpu_model));
    Add("gpu_memory_bytes", memory, id);
    Add("gpu_memory_used_bytes", memory * std::round(busy * 4) / 5, id);
    // A whole A100 shows what a site sees that has utilisation alone.
    if (&hardware != &kA100Node) {
      Add("gpu_sm_active_ratio", busy * reach, id);
      Add("gpu_tensor_active_ratio", busy * reach * reach / 2, id);
      Add("gpu_memory_bandwidth_ratio", busy * (1.2 - reach), id);
    }
    if (is_slice) return;
    const bool is_hot = gpu == 2 && machine_.restriction == Restriction::kDrain;
    const double temperature = 32 + busy * (is_hot ? 75 : 42);
    Add("gpu_utilization_ratio", busy, id);
    Add("gpu_power_watts", GpuWatts(hardware, busy), id);
    Add("gpu_temperature_celsius", std::round(temperature), id);
    Add("gpu_throttled", temperature > 85 ? 1 : 0, id + R"(,reason="thermal")");
    Add("gpu_fault", is_hot ? 1 : 0, id + R"(,fault="remap_pending")");
    Add("gpu_ecc_uncorrected_errors_total", is_hot ? 2 : 0, id);
  }

 private:
  const Machine& machine_;
};

}  // namespace

void PrintNodeRole(const Cluster& cluster) {
  const Seconds now = cluster.now;
  const Seconds boot_time = cluster.nodes.front().boot_time;
  std::vector<Toil> toils(cluster.nodes.size());
  for (size_t i = 0; i < toils.size(); ++i)
    toils[i].gpu_busy_seconds.resize(cluster.layout.machines[i].hardware->gpus);
  ForEachJob(cluster.layout, boot_time, now, [&](const Job& job) {
    if (!job.Started(now)) return;
    const double cpu_seconds = (job.CpuSeconds(now) - job.CpuSeconds(boot_time)) / job.machines;
    for (int i = 0; i < job.machines; ++i) {
      Toil& toil = toils[job.first_machine + i];
      toil.cpu_seconds += cpu_seconds;
      if (job.machines > 1) toil.parallel_cpu_seconds += cpu_seconds;
      AddGpuToil(job, boot_time, now, toil);
      if (job.Runs(now)) toil.running.push_back(job);
    }
  });
  for (size_t i = 0; i < toils.size(); ++i) {
    const Machine& machine = cluster.layout.machines[i];
    if (cluster.nodes[i].power != Power::kOn) continue;
    fmt::print("up{{node=\"{0}\",instance=\"{0}:10342\"}} {1:d}\n", machine.name,
               cluster.nodes[i].Reports());
    if (!cluster.nodes[i].Reports()) continue;
    const NodePage page(machine);
    fmt::print(
        "batchsight_source_last_success_timestamp_seconds{{node=\"{0}\",instance=\"{0}:10342\","
        "source=\"cgroup\"}} {1}\n",
        machine.name, now);
    page.AddHost(cluster.nodes[i], toils[i], now);
    for (const Job& job : toils[i].running) page.AddJob(job, now);
    for (int gpu = 0; gpu < machine.hardware->gpus; ++gpu) page.AddGpu(gpu, toils[i], now);
    PrintNodeCounters(cluster, i, toils[i]);
  }
}

}  // namespace batchsight::sim
