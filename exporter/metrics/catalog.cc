#include "exporter/metrics/catalog.h"

#include <optional>

namespace batchsight {

std::vector<Section> ClusterSections() {
  return {
      WorkloadSection(),      JobSection(),           ExceptionSection(), JobAlertSection(),
      HistorySection(),       FinishedJobSection(),   FinishedSection(),  UsageSection(),
      BlockingWasteSection(), EnergySection(),        BudgetSection(),    NodeSection(),
      CapacitySection(),      AutoscalerSection(),    QueueSection(),     ReservationSection(),
      LicenseSection(),       ResourceQuotaSection(), FairShareSection(), DiskSection(),
      SchedulerSection(),     HostSection(),          GangliaSection(),   HealthSection(),
  };
}

void WriteClusterPage(const Snapshot& snapshot, const Health& health, const MetricsOptions& options,
                      Page& page) {
  std::optional<Workload> workload;
  if (snapshot.jobs) {
    std::span<const FinishedJob> finished;
    if (snapshot.accounting) finished = snapshot.accounting->recent;
    workload.emplace(*snapshot.jobs, options, finished);
  }
  const View view{snapshot, workload ? &*workload : nullptr, health, options};
  for (const Section& section : ClusterSections()) section.write(view, page);
}

MetricsOptions RestrictedOptions(MetricsOptions options) {
  for (const OwnerField& field : kOwnerFields) {
    if (field.label != "queue") options.labels.dropped.emplace(field.label);
  }
  return options;
}

void WriteRestrictedPage(const Snapshot& snapshot, Health health, const MetricsOptions& options,
                         Page& page) {
  health.is_restricted = true;
  std::optional<Workload> workload;
  if (snapshot.jobs) workload.emplace(*snapshot.jobs, options);
  WriteWorkloadTotals({snapshot, workload ? &*workload : nullptr, health, options}, page);
  HealthSection().write({Snapshot(), nullptr, health, options}, page);
}

std::vector<Section> NodeRoleSections() {
  return {
      HostSection(), MeterSection(), SharedStorageSection(), JobOnNodeSection(),
      GpuSection(),  XidSection(),   HealthSection(),
  };
}

void WriteNodeRolePage(const Snapshot& snapshot, const Health& health,
                       const MetricsOptions& options, Page& page) {
  const View view{snapshot, nullptr, health, options};
  for (const Section& section : NodeRoleSections()) section.write(view, page);
}

}  // namespace batchsight
