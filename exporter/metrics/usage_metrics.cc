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
                           "Attempts that have ended, counting each array task."}});

// In the order of FinishedField.
const CounterTable kFinished(
    kFinishedCounters, {}, kOwner,
    {
        {"hpc_finished_cpu_used_seconds_total", "CPU time that finished jobs used."},
        {"hpc_finished_cpu_allocated_seconds_total", "Run time times CPUs."},
        {"hpc_finished_measured_cpu_allocated_seconds_total",
         "The same, of jobs whose CPU time is known: the divisor of CPU efficiency."},
        {"hpc_finished_gpu_allocated_seconds_total", "Run time times GPUs."},
        {"hpc_finished_memory_used_byte_seconds_total", "Run time times peak memory."},
        {"hpc_finished_memory_allocated_byte_seconds_total", "Run time times allocated memory."},
        {"hpc_finished_measured_memory_used_byte_seconds_total",
         "Run time times peak memory, of jobs with a known peak and allocation."},
        {"hpc_finished_measured_memory_allocated_byte_seconds_total",
         "Run time times allocated memory, of the same jobs: the divisor of memory efficiency."},
        {"hpc_finished_run_time_seconds_total", "Run time."},
        {"hpc_finished_limited_run_time_seconds_total", "Run time of jobs with a time limit."},
        {"hpc_finished_time_limit_seconds_total",
         "Time limits of the same jobs: the divisor of time efficiency."},
        {"hpc_finished_waited_seconds_total", "Time from submission to start."},
        {"hpc_finished_energy_joules_total",
         "The [energy](energy.md#a-jobs-figure) of the jobs that have a figure for it."},
    });

// In the order of UsageField.
const CounterTable kUsage(
    kUsageCounters, {}, kOwner,
    {
        {"hpc_usage_cpu_allocated_seconds_total", "Run time times CPUs."},
        {"hpc_usage_cpu_used_seconds_total",
         "CPU time. What nothing measures while a job runs counts at its end."},
        {"hpc_usage_gpu_allocated_seconds_total", "Run time times GPUs."},
        {"hpc_usage_memory_allocated_byte_seconds_total", "Run time times allocated memory."},
        {"hpc_usage_node_allocated_seconds_total", "Run time times nodes, shared or not."},
        {"hpc_usage_service_units_total",
         "Service units, at the configured rates or else the scheduler's."},
        {"hpc_usage_cost_total", "Money, at the configured prices."},
    });

// In the order of Waste.
const CounterTable kWaste(
    kWasteCounters, {}, kOwner,
    {
        {"hpc_wasted_cpu_seconds_total", "CPU time that jobs held and did not use."},
        {"hpc_wasted_memory_byte_seconds_total",
         "Run time times the memory that jobs held beyond their peak. It counts at a job's end."},
        {"hpc_wasted_gpu_seconds_total",
         "GPU time that jobs held and did not use, where their GPUs were measured."},
    });

CounterTable Histogram(DistributionName name, CounterHelp help) {
  return {Distributions()[name].kind, Distributions()[name].bounds, help};
}

const std::array kHistograms = {
    Histogram(kWaits, {"hpc_finished_wait_seconds", "Time from submission to start."}),
    Histogram(kEligibleWaits,
              {"hpc_finished_eligible_wait_seconds", "Time from being free to start to start."}),
    Histogram(kRunTimes, {"hpc_finished_duration_seconds", "Run time."}),
    Histogram(kCpuEfficiencies,
              {"hpc_finished_cpu_efficiency_ratio", "CPU time / (run time x CPUs)."}),
    Histogram(kMemoryEfficiencies,
              {"hpc_finished_memory_efficiency_ratio", "Peak memory / allocated memory."}),
};

const Table<AccountingSummary> kLedger(
    {}, {
            {.name = "batchsight_ledger_temporary",
             .help = "1 without --storage.path, when counters restart with the process.",
             .value = Field<&AccountingSummary::is_temporary>},
            {.name = "batchsight_ledger_progress_ratio",
             .help = "The part of the accounting that has been read.",
             .value = Field<&AccountingSummary::progress>},
            {.name = "batchsight_ledger_newest_record_timestamp_seconds",
             .help = "When the latest job in the ledger ended.",
             .value = Field<&AccountingSummary::newest_end>},
            {.name = "batchsight_ledger_owners_folded",
             .help = "Owners that came past --metrics.max-owners, and count under (other).",
             .value = Field<&AccountingSummary::owners_folded>},
            {.name = "batchsight_ledger_records_recovered_total",
             .help = "Records that were missing, and that reconciling or `ledger repair` found.",
             .type = MetricType::kCounter,
             .value = Field<&AccountingSummary::records_recovered>},
            {.name = "batchsight_ledger_records_corrected_total",
             .help = "Records that a later version has replaced.",
             .type = MetricType::kCounter,
             .value = Field<&AccountingSummary::records_corrected>},
            {.name = "batchsight_ledger_impossible_figures_total",
             .help = "Times and amounts in records that cannot be true, and count as unknown.",
             .type = MetricType::kCounter,
             .value = Field<&AccountingSummary::impossible_figures>},
            {.name = "batchsight_ledger_compared_timestamp_seconds",
             .help = "When the ledger was last compared with Slurm's database.",
             .value = Field<&AccountingSummary::compared_until>},
            {.name = "batchsight_ledger_unreadable_seconds",
             .help = "The length of the periods for which even the narrowest query of Slurm's "
                     "database fails.",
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
  Section section{"Finished jobs",
                  "From [accounting](usage.md); each job counts when it ends. `outcome` is "
                  "`completed`, `failed`, `cancelled`,\n"
                  "`timeout`, `out_of_memory`, `node_failure`, `preempted` or `requeued`. For a "
                  "group's efficiency, divide the sums.",
                  {&kJobs, &kFinished},
                  WriteFinished};
  for (const CounterTable& histogram : kHistograms) section.tables.push_back(&histogram);
  section.tables.push_back(&kLedger);
  return section;
}

Section UsageSection() {
  return {"Usage",
          "These rise while jobs run and are settled from accounting, so a long job is no spike at "
          "its end.",
          {&kUsage, &kWaste},
          WriteUsage};
}

}  // namespace batchsight
