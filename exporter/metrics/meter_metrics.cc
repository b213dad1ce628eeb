#include "exporter/metrics/section.h"
#include "scrapers/model/host.h"

namespace batchsight {
namespace {

const Table<EnergyMeter> kEnergyMeters(
    {{"meter", Text(&EnergyMeter::name)}},
    {
        {.name = "hpc_host_energy_joules_total",
         .help = "Energy that the meter has measured since the node role started. The meter is "
                 "rapl, acpi, cray or ipmi.",
         .type = MetricType::kCounter,
         .value = Field<&EnergyMeter::joules>},
        {.name = "hpc_host_metered_seconds_total",
         .help =
             "Time that the meter's energy covers. A gap in the readings adds to neither counter.",
         .type = MetricType::kCounter,
         .value = Field<&EnergyMeter::seconds>},
    });

void WriteMeterSection(const View& view, Page& page) {
  if (const auto* meters = view.snapshot.meters.get()) page.Write(kEnergyMeters, *meters);
}

}  // namespace

Section MeterSection() {
  return {"Energy meters",
          "From the node role; see [Energy](energy.md#meters). A node's meters overlap, so never "
          "add them up.",
          {&kEnergyMeters},
          WriteMeterSection};
}

}  // namespace batchsight
