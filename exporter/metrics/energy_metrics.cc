#include "exporter/metrics/counter_table.h"
#include "exporter/metrics/section.h"
#include "exporter/tracking/charges.h"

namespace batchsight {
namespace {

// In the order of EnergyField.
const CounterTable kOwnersEnergy(
    kEnergyCounters, {}, CounterTable::By::kOwner,
    {
        {"hpc_usage_energy_joules_total",
         "The jobs' share of the energy that their nodes' meters measured, without PUE."},
        {"hpc_usage_emissions_grams_total",
         "Emissions (CO2e) from the jobs' metered energy, with PUE. It needs "
         "`energy.grams_per_kwh`."},
        {"hpc_usage_energy_cost_total",
         "Cost of the jobs' metered energy, with PUE. It needs `energy.price_per_kwh`."},
        {"hpc_idle_job_energy_joules_total",
         "The part of the jobs' energy that they used while they had the exception `idle`."},
        {"hpc_usage_metered_cpu_seconds_total",
         "Run time multiplied by CPUs, while the jobs' energy was metered. Divide it by "
         "`hpc_usage_cpu_allocated_seconds_total` for the share that was metered."},
    });

const CounterTable kUnallocatedEnergy(
    kUnallocatedEnergyCounters, {}, CounterTable::By::kDetailsOnly,
    {
        {"hpc_unallocated_energy_joules_total", "Metered energy that was not assigned to any job."},
        {"hpc_idle_node_energy_joules_total",
         "The part of the unallocated energy that nodes with no job used."},
    });

const CounterTable kMeteredEnergy(kMeteredEnergyCounter, {{"meter"}},
                                  CounterTable::By::kDetailsOnly,
                                  {{"hpc_metered_energy_joules_total",
                                    "Energy of jobs plus unallocated energy, by the meter that "
                                    "measured it. Each node counts once."}});

const CounterTable kBlockingWaste(
    kBlockingWasteCounters, {}, CounterTable::By::kOwner,
    {
        {"hpc_blocking_waste_cpu_seconds_total",
         "CPU time that jobs held and did not use while waiting jobs could have used it."},
        {"hpc_blocking_waste_gpu_seconds_total",
         "GPU time that jobs held and did not use while waiting jobs could have used it."},
    });

void WriteCharged(const View& view, std::initializer_list<const CounterTable*> tables, Page& page) {
  // Without a listing nothing is charged, which would read as nothing being used.
  if (!view.snapshot.counters || view.workload == nullptr) return;
  for (const CounterTable* table : tables) table->Write(*view.snapshot.counters, page);
}

}  // namespace

Section EnergySection() {
  return {
      "Energy",
      "See [energy](energy.md#the-split). The owners' energy and the unallocated energy add up "
      "to the metered energy.\n`meter` is `cray`, `ipmi`, `acpi`, `rapl`, `scheduler` or `gpu`.",
      {&kOwnersEnergy, &kUnallocatedEnergy, &kMeteredEnergy},
      [](const View& view, Page& page) {
        WriteCharged(view, {&kOwnersEnergy, &kUnallocatedEnergy, &kMeteredEnergy}, page);
      }};
}

Section BlockingWasteSection() {
  return {"Blocking waste",
          "These are [estimates](exceptions.md#blocking-waste), for the jobs whose use is measured "
          "while they run.",
          {&kBlockingWaste},
          [](const View& view, Page& page) { WriteCharged(view, {&kBlockingWaste}, page); }};
}

}  // namespace batchsight
