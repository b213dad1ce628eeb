#include "tests/sim/node_counters.h"

#include <algorithm>
#include <numeric>
#include <string>

namespace batchsight::sim {
namespace {

// A job's utilisation swings about its mean.
constexpr double kGpuSwing = 0.08;
constexpr double kGpuSwingSeconds = 1500;
constexpr double kIdleGpuWatts = 60;
constexpr int kPageFaultXid = 31;
constexpr int kMemoryErrorXid = 48;

// The last of a job's GPUs is the one that people forget.
bool IsForgotten(const Job& job, int gpu) { return gpu == 3 && job.first_gpu == 0; }

double MeanGpuUtilization(const Job& job) { return 0.55 + 0.01 * (job.id % 35); }

double SwingAngle(Seconds time, int gpu) { return time / kGpuSwingSeconds + gpu; }

double BusyGpuSeconds(const Toil& toil) {
  return std::accumulate(toil.gpu_busy_seconds.begin(), toil.gpu_busy_seconds.end(), 0.0);
}

int CardsOf(const Hardware& hardware) { return &hardware == &kMigNode ? 1 : hardware.gpus; }

// Returns the joules of all cards.
double PrintGpuEnergy(const Machine& machine, const Toil& toil, double uptime) {
  const Hardware& hardware = *machine.hardware;
  double sum = 0;
  for (int card = 0; card < CardsOf(hardware); ++card) {
    const double busy =
        &hardware == &kMigNode ? BusyGpuSeconds(toil) / hardware.gpus : toil.gpu_busy_seconds[card];
    const double joules = kIdleGpuWatts * uptime + (GpuWatts(hardware, 1) - kIdleGpuWatts) * busy;
    PrintSeries(machine, "gpu_energy_joules_total", joules, fmt::format("gpu=\"{}\"", card));
    sum += joules;
  }
  return sum;
}

// The meter of the whole node, which includes its GPUs. Empty if it has none.
std::string_view NodeMeterOf(const Hardware& hardware, size_t place) {
  if (&hardware == &kH100Node) return "cray";
  if (&hardware == &kBigNode) return "ipmi";
  return place % 2 == 0 ? "acpi" : "";
}

void PrintEnergy(const Machine& machine, size_t place, const Toil& toil, double uptime) {
  const Hardware& hardware = *machine.hardware;
  const double gpus = PrintGpuEnergy(machine, toil, uptime);
  if (hardware.cloud || (&hardware == &kCpuNode && place % 16 == 5)) return;
  const auto print = [&](std::string_view meter, double joules) {
    const std::string label = fmt::format("meter=\"{}\"", meter);
    PrintSeries(machine, "host_energy_joules_total", joules, label);
    PrintSeries(machine, "host_metered_seconds_total", uptime, label);
  };
  const double rapl = 1.5 * hardware.cpus * uptime + 5 * toil.cpu_seconds;
  print("rapl", rapl);
  // Fans, disks and the network draw 90 W, and the power supply loses 8%.
  if (const std::string_view meter = NodeMeterOf(hardware, place); !meter.empty())
    print(meter, 1.08 * (rapl + gpus + 90 * uptime));
}

void PrintXidErrors(const Machine& machine, const Toil& toil, Seconds now) {
  const auto labels = [](int gpu, int code) {
    return fmt::format(R"(gpu="{}",xid="{}")", gpu, code);
  };
  for (int card = 0; card < CardsOf(*machine.hardware); ++card) {
    for (const int code : {kPageFaultXid, kMemoryErrorXid}) {
      const auto count = std::ranges::count_if(toil.xid_errors, [&](const XidError& error) {
        return error.gpu == card && error.code == code;
      });
      PrintSeries(machine, "gpu_xid_errors_total", static_cast<double>(count), labels(card, code));
    }
  }
  for (const XidError& error : toil.xid_errors) {
    if (now - error.time > kHour) continue;
    PrintSeries(machine, "gpu_xid_last_timestamp_seconds", error.time,
                fmt::format("{},job_id=\"{}\"", labels(error.gpu, error.code), error.job_id));
  }
}

void PrintStorage(const Machine& machine, std::string_view labels, double read, double written,
                  double block_bytes, double metadata) {
  PrintSeries(machine, "host_storage_read_bytes_total", std::floor(read), labels);
  PrintSeries(machine, "host_storage_written_bytes_total", std::floor(written), labels);
  for (const auto& [operation, count] : {std::pair{"read", read / block_bytes},
                                         {"write", written / block_bytes},
                                         {"metadata", metadata}}) {
    PrintSeries(machine, "host_storage_operations_total", std::floor(count),
                fmt::format("{},operation=\"{}\"", labels, operation));
  }
}

}  // namespace

double GpuUtilization(const Job& job, int gpu, Seconds now) {
  if (IsForgotten(job, gpu)) return 0;
  return MeanGpuUtilization(job) + kGpuSwing * std::sin(SwingAngle(now, gpu));
}

double GpuWatts(const Hardware& hardware, double utilization) {
  return kIdleGpuWatts + utilization * (&hardware == &kH100Node ? 600 : 320);
}

void AddGpuToil(const Job& job, Seconds boot_time, Seconds now, Toil& toil) {
  const Seconds from = std::max(job.start, boot_time);
  const Seconds to = std::min(job.end, now);
  if (job.work->gpus == 0 || to < from) return;
  for (int gpu = job.first_gpu; gpu < job.first_gpu + job.work->gpus; ++gpu) {
    if (IsForgotten(job, gpu)) continue;
    // The integral of GpuUtilization.
    toil.gpu_busy_seconds.at(gpu) +=
        MeanGpuUtilization(job) * static_cast<double>(to - from) +
        kGpuSwing * kGpuSwingSeconds *
            (std::cos(SwingAngle(from, gpu)) - std::cos(SwingAngle(to, gpu)));
  }
  if (job.end > now || job.outcome != Outcome::kFailed) return;
  Dice dice = Dice(1).For(job.id);
  if (!dice.Chance(0.5)) return;
  const int card = std::ssize(toil.gpu_busy_seconds) == kMigNode.gpus ? 0 : job.first_gpu;
  toil.xid_errors.push_back(
      {card, dice.Chance(0.15) ? kMemoryErrorXid : kPageFaultXid, job.id, job.end});
}

void PrintNodeCounters(const Cluster& cluster, size_t place, const Toil& toil) {
  const Machine& machine = cluster.layout.machines[place];
  const auto uptime = static_cast<double>(cluster.now - cluster.nodes[place].boot_time);
  PrintEnergy(machine, place, toil, uptime);
  PrintXidErrors(machine, toil, cluster.now);
  // Serial jobs use the home directories, and parallel and GPU jobs use scratch.
  const double serial = toil.cpu_seconds - toil.parallel_cpu_seconds;
  PrintStorage(machine, R"(type="nfs",storage="nas1")", 2e3 * uptime + 20e3 * serial,
               500 * uptime + 6e3 * serial, 64e3, 2 * uptime + 1.5 * serial);
  if (machine.hardware->features.find("ib") == std::string_view::npos) return;
  const double gpus = BusyGpuSeconds(toil);
  PrintStorage(
      machine, R"(type="lustre",storage="scratch")", 300e3 * toil.cpu_seconds + 60e6 * gpus,
      700e3 * toil.parallel_cpu_seconds + 4e6 * gpus, 1e6, 0.3 * toil.cpu_seconds + 120 * gpus);
}

}  // namespace batchsight::sim
