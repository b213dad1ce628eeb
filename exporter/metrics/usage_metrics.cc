#include <algorithm>
#include <set>

#include "exporter/accounting/measures.h"
#include "exporter/metrics/counter_table.h"
#include "exporter/metrics/section.h"

namespace batchsight {
namespace {

using enum CounterTable::By;

const CounterTable kJobs(kJobCounter, {{"outcome"}}, kOwner,
                         {{"hpc_finished_jobs_total",
                           "Job attempts that have ended, counting each array task."}});

// In the order of FinishedField.
const CounterTable kFinished(
    kFinishedCounters, {}, kOwner,
    {
        {"hpc_finished_cpu_used_seconds_total", "CPU time that finished jobs used."},
        {"hpc_finished_cpu_allocated_seconds_total",
         "Run time multiplied by CPUs, for finished jobs."},
        {"hpc_finished_measured_cpu_allocated_seconds_total",
         "Run time multiplied by CPUs, for finished jobs whose CPU time is known. Divide "
         "hpc_finished_cpu_used_seconds_total by this for CPU efficiency."},
        {"hpc_finished_gpu_allocated_seconds_total",
         "Run time multiplied by GPUs, for finished jobs."},
        {"hpc_finished_memory_used_byte_seconds_total",
         "Run time multiplied by peak memory, for finished jobs."},
        {"hpc_finished_memory_allocated_byte_seconds_total",
         "Run time multiplied by allocated memory, for finished jobs."},
        {"hpc_finished_measured_memory_used_byte_seconds_total",
         "Run time multiplied by peak memory, for finished jobs whose peak and allocated memory "
         "are both known."},
        {"hpc_finished_measured_memory_allocated_byte_seconds_total",
         "Run time multiplied by allocated memory, for finished jobs whose peak and allocated "
         "memory are both known. It is the divisor of memory efficiency."},
        {"hpc_finished_run_time_seconds_total", "Run time of finished jobs."},
        {"hpc_finished_limited_run_time_seconds_total",
         "Run time of finished jobs that had a time limit."},
        {"hpc_finished_time_limit_seconds_total",
         "Sum of the time limits of finished jobs. Divide "
         "hpc_finished_limited_run_time_seconds_total by this for time efficiency."},
        {"hpc_finished_waited_seconds_total",
         "Time from submission to start, summed over finished jobs."},
        {"hpc_finished_energy_joules_total",
         "Energy that finished jobs used, summed over the jobs whose energy is known."},
    });

// In the order of UsageField.
const CounterTable kUsage(
    kUsageCounters, {}, kOwner,
    {
        {"hpc_usage_cpu_allocated_seconds_total",
         "Run time multiplied by CPUs, for running and finished jobs."},
        {"hpc_usage_cpu_used_seconds_total",
         "CPU time that running and finished jobs used. If it is not measured while a job runs, it "
         "is added when the job ends."},
        {"hpc_usage_gpu_allocated_seconds_total",
         "Run time multiplied by GPUs, for running and finished jobs."},
        {"hpc_usage_memory_allocated_byte_seconds_total",
         "Run time multiplied by allocated memory, for running and finished jobs."},
        {"hpc_usage_node_allocated_seconds_total",
         "Run time multiplied by nodes, for running and finished jobs. A shared node counts as a "
         "whole node."},
        {"hpc_usage_service_units_total",
         "Service units that jobs used, at the configured rates. Without those, the scheduler's "
         "rates apply."},
        {"hpc_usage_cost_total", "Cost of jobs, at the configured prices."},
    });

// In the order of Waste.
const CounterTable kWaste(
    kWasteCounters, {}, kOwner,
    {
        {"hpc_wasted_cpu_seconds_total", "CPU time that jobs held and did not use."},
        {"hpc_wasted_memory_byte_seconds_total",
         "Run time multiplied by the memory that jobs held above their peak use. It is added when "
         "a job ends."},
        {"hpc_wasted_gpu_seconds_total",
         "GPU time that jobs held and did not use, where their GPUs were measured."},
    });

CounterTable Histogram(DistributionName name, CounterHelp help) {
  return {Distributions()[name].kind, Distributions()[name].bounds, help};
}

const std::array kHistograms = {
    Histogram(kWaits, {"hpc_finished_wait_seconds",
                       "Time that finished jobs waited between submission and start."}),
    Histogram(kEligibleWaits,
              {"hpc_finished_eligible_wait_seconds",
               "Time that finished jobs waited after they became eligible to start."}),
    Histogram(kRunTimes, {"hpc_finished_duration_seconds", "Run time of finished jobs."}),
    Histogram(kCpuEfficiencies, {"hpc_finished_cpu_efficiency_ratio",
                                 "CPU time / (run time x CPUs) of finished jobs."}),
    Histogram(kMemoryEfficiencies, {"hpc_finished_memory_efficiency_ratio",
                                    "Peak memory / allocated memory of finished jobs."}),
};

const Table<AccountingSummary> kLedger(
    {}, {
            {.name = "batchsight_ledger_temporary",
             .help = "1 if --storage.path is not set. The ledger is then temporary, and its "
                     "counters restart with the process.",
             .value = Field<&AccountingSummary::is_temporary>},
            {.name = "batchsight_ledger_progress_ratio",
             .help = "Share of the scheduler's accounting that has been read into the ledger.",
             .value = Field<&AccountingSummary::progress>},
            {.name = "batchsight_ledger_newest_record_timestamp_seconds",
             .help = "When the latest job in the ledger ended.",
             .value = Field<&AccountingSummary::newest_end>},
            {.name = "batchsight_ledger_owners_folded",
             .help = "Owners that are counted under (other), because they appeared after "
                     "--metrics.max-owners was reached.",
             .value = Field<&AccountingSummary::owners_folded>},
            {.name = "batchsight_ledger_records_recovered_total",
             .help = "Records that were missing from the ledger until reconciling or `ledger "
                     "repair` found them.",
             .type = MetricType::kCounter,
             .value = Field<&AccountingSummary::records_recovered>},
            {.name = "batchsight_ledger_records_corrected_total",
             .help = "Records in the ledger that were replaced by a later version.",
             .type = MetricType::kCounter,
             .value = Field<&AccountingSummary::records_corrected>},
            {.name = "batchsight_ledger_impossible_figures_total",
             .help = "Times and amounts in accounting records that cannot be true. They are "
                     "treated as unknown.",
             .type = MetricType::kCounter,
             .value = Field<&AccountingSummary::impossible_figures>},
            {.name = "batchsight_ledger_compared_timestamp_seconds",
             .help = "When the ledger was last compared with Slurm's database.",
             .value = Field<&AccountingSummary::compared_until>},
            {.name = "batchsight_ledger_unreadable_seconds",
             .help = "Total length of the periods that cannot be read from Slurm's database, even "
                     "with the smallest query.",
             .value = Field<&AccountingSummary::unreadable_seconds>},
        });

// The counters, once the first import has ended and while the accounting is being read.
const std::vector<CounterRow>* SettledCounters(const View& view) {
  const AccountingSummary* accounting = view.snapshot.accounting.get();
  return accounting && accounting->has_history ? view.snapshot.counters.get() : nullptr;
}

std::vector<CounterRow> UnseenOutcomes(const std::vector<CounterRow>& counters) {
  std::set<std::string_view> seen;
  for (const CounterRow& row : counters) {
    if (row.kind == kJobCounter) seen.insert(row.details.front());
  }
  std::vector<CounterRow> zeros;
  for (const Outcome outcome : kOutcomes) {
    if (!seen.contains(Name(outcome)))
      zeros.push_back({"", std::make_shared<Owner>(), {std::string(Name(outcome))}, {0}});
  }
  return zeros;
}

void WriteFinished(const View& view, Page& page) {
  if (const auto* summary = view.snapshot.accounting.get())
    page.WriteEach(kLedger, [&](auto add) { add(*summary); });
  const std::vector<CounterRow>* counters = SettledCounters(view);
  if (counters == nullptr) return;
  kJobs.Write(*counters, page, UnseenOutcomes(*counters));
  kFinished.Write(*counters, page);
  for (const CounterTable& histogram : kHistograms) histogram.Write(*counters, page);
}

void WriteUsage(const View& view, Page& page) {
  const std::vector<CounterRow>* counters = SettledCounters(view);
  if (counters == nullptr || view.snapshot.usage_awaits_jobs) return;
  kUsage.Write(*counters, page);
  kWaste.Write(*counters, page);
}

}  // namespace

std::vector<const CounterTable*> AccountingTables() {
  std::vector<const CounterTable*> tables = {&kJobs, &kFinished, &kUsage, &kWaste};
  for (const CounterTable& histogram : kHistograms) tables.push_back(&histogram);
  return tables;
}

Section FinishedSection() {
  Section section{
      "Finished jobs",
      "These metrics come from [accounting](usage.md). Each job is counted when it ends. `outcome` "
      "is `completed`, `failed`, `cancelled`,\n"
      "`timeout`, `out_of_memory`, `node_failure`, `preempted` or `requeued`. For a group's "
      "efficiency, divide the sum of what was used by the sum of what was allocated.",
      {&kJobs, &kFinished},
      WriteFinished};
  for (const CounterTable& histogram : kHistograms) section.tables.push_back(&histogram);
  section.tables.push_back(&kLedger);
  return section;
}

Section UsageSection() {
  return {"Usage",
          "These counters rise while jobs run, and are corrected from accounting afterwards. So a "
          "long job does not cause a spike when it ends.",
          {&kUsage, &kWaste},
          WriteUsage};
}

}  // namespace batchsight
