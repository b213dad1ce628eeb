#pragma once

#include <string_view>
#include <vector>

#include "exporter/accounting/summary.h"
#include "exporter/metrics/options.h"
#include "exporter/metrics/table.h"
#include "exporter/metrics/workload.h"
#include "exporter/snapshot/health.h"
#include "exporter/snapshot/snapshot.h"

namespace batchsight {

// Everything that a page is made from.
struct View {
  const Snapshot& snapshot;
  const Workload* workload;  // Null while the jobs are unknown.
  const Health& health;
  const MetricsOptions& options;
};

// Related tables: one source file, and one heading of docs/metrics.md.
struct Section {
  std::string_view title;
  std::string_view notes;  // Markdown.
  std::vector<const TableSpec*> tables;
  void (*write)(const View& view, Page& page);
};

Section WorkloadSection();
Section JobSection();
Section ExceptionSection();
Section JobAlertSection();
Section HistorySection();
Section FinishedJobSection();
Section FinishedSection();
Section UsageSection();
Section BlockingWasteSection();
Section EnergySection();
Section BudgetSection();
Section NodeSection();
Section CapacitySection();
Section AutoscalerSection();
Section QueueSection();
Section ReservationSection();
Section LicenseSection();
Section ResourceQuotaSection();
Section FairShareSection();
Section DiskSection();
Section SchedulerSection();
Section HostSection();
Section MeterSection();
Section SharedStorageSection();
Section GangliaSection();
Section JobOnNodeSection();
Section GpuSection();
Section XidSection();
Section HealthSection();

// The part of the workload section that a restricted page has.
void WriteWorkloadTotals(const View& view, Page& page);

}  // namespace batchsight
