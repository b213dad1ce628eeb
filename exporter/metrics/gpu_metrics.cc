#include <map>
#include <string>

#include "exporter/metrics/gpu_owners.h"
#include "exporter/metrics/section.h"
#include "scrapers/model/gpu.h"

namespace batchsight {
namespace {

const Table<Gpu> kGpuInfo(
    {{"gpu", Text(&Gpu::index)},
     {"mig", Text(&Gpu::mig)},
     {"model", Text(&Gpu::model)},
     {"uuid", Text(&Gpu::uuid)},
     {"driver_version", Text(&Gpu::driver_version)}},
    {{.name = "hpc_gpu_info", .help = "1 for each card, and for each MIG slice.", .value = One}});

const Table<Gpu> kGpuFigures(
    {{"gpu", Text(&Gpu::index)}, {"mig", Text(&Gpu::mig)}},
    {
        {.name = "hpc_gpu_utilization_ratio",
         .help = "Share of the driver's last sample in which any kernel ran, even on one "
                 "multiprocessor. Unknown with MIG on.",
         .value = Field<&Gpu::utilization_ratio>},
        {.name = "hpc_gpu_sm_active_ratio",
         .help = "Share of the GPU's multiprocessors that were busy in the last sample.",
         .value = Field<&Gpu::sm_active_ratio>},
        {.name = "hpc_gpu_tensor_active_ratio",
         .help = "Share of the last sample in which the GPU's tensor cores were busy.",
         .value = Field<&Gpu::tensor_active_ratio>},
        {.name = "hpc_gpu_memory_bandwidth_ratio",
         .help = "Share of the GPU's memory bandwidth that was used in the last sample.",
         .value = Field<&Gpu::memory_bandwidth_ratio>},
        {.name = "hpc_gpu_energy_joules_total",
         .help = "Energy that the whole card has used since the node role started.",
         .type = MetricType::kCounter,
         .value = Field<&Gpu::energy_joules>},
        {.name = "hpc_gpu_memory_used_bytes",
         .help = "GPU memory in use.",
         .value = Field<&Gpu::memory_used_bytes>},
        {.name = "hpc_gpu_memory_bytes",
         .help = "Total memory of the GPU.",
         .value = Field<&Gpu::memory_bytes>},
        {.name = "hpc_gpu_power_watts",
         .help = "Power that the card draws.",
         .value = Field<&Gpu::power_watts>},
        {.name = "hpc_gpu_power_limit_watts",
         .help = "Power limit. The card lowers its clocks to stay below it.",
         .value = Field<&Gpu::power_limit_watts>},
        {.name = "hpc_gpu_temperature_celsius",
         .help = "Temperature of the GPU.",
         .value = Field<&Gpu::temperature_celsius>},
        {.name = "hpc_gpu_memory_temperature_celsius",
         .help = "Temperature of the GPU's memory.",
         .value = Field<&Gpu::memory_temperature_celsius>},
        {.name = "hpc_gpu_clock_hertz",
         .help = "Present clock rate of the GPU's compute units.",
         .value = Field<&Gpu::clock_hertz>},
        {.name = "hpc_gpu_max_clock_hertz",
         .help = "Highest clock rate of the GPU's compute units.",
         .value = Field<&Gpu::max_clock_hertz>},
        {.name = "hpc_gpu_memory_clock_hertz",
         .help = "Present clock rate of the GPU's memory.",
         .value = Field<&Gpu::memory_clock_hertz>},
        {.name = "hpc_gpu_ecc_corrected_errors_total",
         .help = "Memory errors that were corrected, since the driver was loaded.",
         .type = MetricType::kCounter,
         .value = Field<&Gpu::corrected_errors>},
        {.name = "hpc_gpu_ecc_uncorrected_errors_total",
         .help = "Memory errors that could not be corrected, since the driver was loaded.",
         .type = MetricType::kCounter,
         .value = Field<&Gpu::uncorrected_errors>},
        {.name = "hpc_gpu_pcie_replays_total",
         .help = "PCIe packets that had to be sent again.",
         .type = MetricType::kCounter,
         .value = Field<&Gpu::pcie_replays>},
    });

struct MigSlice {
  std::string_view gpu;
  std::string_view mig;
  std::string_view card_uuid;
  std::string instance;
};

const Table<MigSlice> kMigSlices(
    {{"gpu", Text(&MigSlice::gpu)},
     {"mig", Text(&MigSlice::mig)},
     {"card_uuid", Text(&MigSlice::card_uuid)},
     {"gpu_instance", Text(&MigSlice::instance)}},
    {{.name = "hpc_gpu_mig_info",
      .help = "1 for each MIG slice, with the two ids by which dcgm-exporter knows it.",
      .value = One}});

// Something that does or does not hold for a GPU.
struct Fact {
  std::string_view gpu;
  std::string_view mig;
  std::string_view name;
  Amount holds;
};

const Table<Fact> kGpuJobs({{"gpu", Text(&Fact::gpu)},
                            {"mig", Text(&Fact::mig)},
                            {"job_id", Text(&Fact::name)}},
                           {{.name = "hpc_gpu_job_info",
                             .help = "1 for each job that was allocated the GPU. If no such job is "
                                     "known, 1 for each job that has a process on the GPU.",
                             .value = One}});

const Table<Fact> kUnmatchedGpus(
    {},
    {{.name = "batchsight_gpus_unmatched",
      .help = "Number of GPUs that are allocated to jobs on this node but match no card or slice.",
      .value = Field<&Fact::holds>}});

const Table<Fact> kThrottling(
    {{"gpu", Text(&Fact::gpu)}, {"reason", Text(&Fact::name)}},
    {{.name = "hpc_gpu_throttled",
      .help = "1 while the card is throttled, else 0. The reason is power_cap, thermal, "
              "hardware_thermal, power_brake or hardware.",
      .value = Field<&Fact::holds>}});

const Table<Fact> kFaults({{"gpu", Text(&Fact::gpu)}, {"fault", Text(&Fact::name)}},
                          {{.name = "hpc_gpu_fault",
                            .help = "1 while the card has the fault, else 0. The fault is "
                                    "unresponsive, reset_required, retirement_pending, "
                                    "remap_pending or remap_failed.",
                            .value = Field<&Fact::holds>}});

void WriteGpuSection(const View& view, Page& page) {
  const auto* gpus = view.snapshot.gpus.get();
  if (gpus == nullptr) return;
  page.Write(kGpuInfo, *gpus);
  page.WriteEach(kMigSlices, [&](auto add) {
    std::string_view card_uuid;  // A card comes before its slices.
    for (const Gpu& gpu : *gpus) {
      if (gpu.mig.empty()) card_uuid = gpu.uuid;
      if (gpu.instance_id) add({gpu.index, gpu.mig, card_uuid, std::to_string(*gpu.instance_id)});
    }
  });
  page.Write(kGpuFigures, *gpus);
  if (const auto* jobs = view.snapshot.jobs_on_node.get()) {
    const GpuOwners found = FindGpuOwners(*gpus, *jobs);
    page.WriteEach(kGpuJobs, [&](auto add) {
      for (const auto& [gpu, job] : found.owners) add({gpu->index, gpu->mig, job->id, 1});
    });
    page.WriteEach(kUnmatchedGpus, [&](auto add) { add({.holds = found.unmatched.size()}); });
  }
  const auto write_flags = [&](const Table<Fact>& table, std::map<std::string, bool> Gpu::*flags) {
    page.WriteEach(table, [&](auto add) {
      for (const Gpu& gpu : *gpus) {
        for (const auto& [name, holds] : gpu.*flags) add({gpu.index, gpu.mig, name, holds ? 1 : 0});
      }
    });
  };
  write_flags(kThrottling, &Gpu::throttling);
  write_flags(kFaults, &Gpu::faults);
}

}  // namespace

Section GpuSection() {
  return {
      "GPUs",
      "From the node role; see [GPUs](gpus.md). Only MIG slices and AMD's partitions have the "
      "label `mig`. For a card with MIG, only the slices have memory and activity.",
      {&kGpuInfo, &kMigSlices, &kGpuFigures, &kGpuJobs, &kUnmatchedGpus, &kThrottling, &kFaults},
      WriteGpuSection};
}

}  // namespace batchsight
