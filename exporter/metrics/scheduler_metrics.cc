#include "exporter/metrics/section.h"
#include "scrapers/model/scheduler_stats.h"

namespace batchsight {
namespace {

using enum Combine;
using enum MetricType;
using Stats = SchedulerStats;

const Table<Stats> kController(
    {}, {
            {.name = "hpc_scheduler_reset_timestamp_seconds",
             .help = "When the controller last reset its statistics.",
             .value = Field<&Stats::reset_time>},
            {.name = "hpc_scheduler_threads",
             .help = "Threads that are serving requests.",
             .value = Field<&Stats::threads>},
            {.name = "hpc_scheduler_agent_queue_messages",
             .help = "Messages waiting to go to nodes.",
             .value = Field<&Stats::agent_queue>},
            {.name = "hpc_scheduler_accounting_backlog_messages",
             .help = "Messages waiting to go to the accounting database.",
             .value = Field<&Stats::accounting_backlog>},
            {.name = "hpc_scheduler_jobs_submitted_total",
             .help = "Jobs submitted.",
             .type = kCounter,
             .value = Field<&Stats::jobs_submitted>},
            {.name = "hpc_scheduler_jobs_started_total",
             .help = "Jobs started.",
             .type = kCounter,
             .value = Field<&Stats::jobs_started>},
            {.name = "hpc_scheduler_jobs_backfilled_total",
             .help = "Jobs started by backfill.",
             .type = kCounter,
             .value = Field<&Stats::jobs_backfilled>},
            {.name = "hpc_scheduler_jobs_completed_total",
             .help = "Jobs completed.",
             .type = kCounter,
             .value = Field<&Stats::jobs_completed>},
            {.name = "hpc_scheduler_jobs_cancelled_total",
             .help = "Jobs cancelled.",
             .type = kCounter,
             .value = Field<&Stats::jobs_cancelled>},
            {.name = "hpc_scheduler_jobs_failed_total",
             .help = "Jobs that failed through a fault of the scheduler or a node.",
             .type = kCounter,
             .value = Field<&Stats::jobs_failed>},
        });

const Table<CycleStats> kCycles(
    {{"cycle", Text(&CycleStats::name)}},
    {
        {.name = "hpc_scheduler_cycles_total",
         .help = "Scheduling cycles run.",
         .type = kCounter,
         .value = Field<&CycleStats::cycles>},
        {.name = "hpc_scheduler_cycle_last_seconds",
         .help = "Duration of the last cycle.",
         .value = Field<&CycleStats::last_seconds>},
        {.name = "hpc_scheduler_cycle_mean_seconds",
         .help = "Mean duration of a cycle since the controller reset its statistics.",
         .value = Field<&CycleStats::mean_seconds>},
        {.name = "hpc_scheduler_cycle_max_seconds",
         .help = "Duration of the longest cycle since the controller reset its statistics.",
         .value = Field<&CycleStats::max_seconds>},
        {.name = "hpc_scheduler_cycle_last_depth_jobs",
         .help = "Jobs considered in the last cycle.",
         .value = Field<&CycleStats::last_depth>},
        {.name = "hpc_scheduler_cycle_mean_depth_jobs",
         .help = "Mean number of jobs considered in a cycle.",
         .value = Field<&CycleStats::mean_depth>},
        {.name = "hpc_scheduler_cycle_queued_jobs",
         .help = "Jobs that were waiting at the last cycle.",
         .value = Field<&CycleStats::queue_length>},
        {.name = "hpc_scheduler_cycle_last_timestamp_seconds",
         .help = "When the last cycle ran.",
         .value = Field<&CycleStats::last_time>},
        {.name = "hpc_scheduler_cycle_last_tried_jobs",
         .help = "Jobs that the last backfill cycle tried to place.",
         .value = Field<&CycleStats::last_tried>},
        {.name = "hpc_scheduler_cycle_mean_tried_jobs",
         .help = "Mean number of jobs that a backfill cycle tried to place.",
         .value = Field<&CycleStats::mean_tried>},
        {.name = "hpc_scheduler_cycle_mean_queued_jobs",
         .help = "Mean number of jobs that were waiting at a backfill cycle.",
         .value = Field<&CycleStats::mean_queue_length>},
        {.name = "hpc_scheduler_cycle_last_table_slots",
         .help = "Time slots in the last backfill cycle's table.",
         .value = Field<&CycleStats::last_table_size>},
        {.name = "hpc_scheduler_cycle_mean_table_slots",
         .help = "Mean number of time slots in a backfill cycle's table.",
         .value = Field<&CycleStats::mean_table_size>},
    });

struct ExitRow {
  std::string cycle;
  std::string reason;
  double count;
};

const Table<ExitRow> kExits(
    {{"cycle", Text(&ExitRow::cycle)}, {"reason", Text(&ExitRow::reason)}},
    {{.name = "hpc_scheduler_cycle_exits_total",
      .help = "Scheduling cycles, by why they ended. `end_job_queue` means that the cycle reached "
              "the last job. Needs Slurm 23.11 or later.",
      .type = kCounter,
      .value = Field<&ExitRow::count>}});

const Table<RpcStats> kRpcsByType({{"type", Text(&RpcStats::name)}},
                                  {
                                      {.name = "hpc_scheduler_rpcs_total",
                                       .help = "Requests served, by type.",
                                       .type = kCounter,
                                       .combine = kSum,
                                       .value = Field<&RpcStats::count>},
                                      {.name = "hpc_scheduler_rpc_seconds_total",
                                       .help = "Time spent on requests, by type.",
                                       .type = kCounter,
                                       .combine = kSum,
                                       .value = Field<&RpcStats::seconds>},
                                  });

const Table<RpcStats> kRpcsByUser(
    {{"user", Text(&RpcStats::name), "user"}},
    {
        {.name = "hpc_scheduler_user_rpcs_total",
         .help = "Requests served, by user, including the exporter's own requests.",
         .type = kCounter,
         .combine = kSum,
         .value = Field<&RpcStats::count>},
        {.name = "hpc_scheduler_user_rpc_seconds_total",
         .help = "Time spent on requests, by user.",
         .type = kCounter,
         .combine = kSum,
         .value = Field<&RpcStats::seconds>},
    });

void WriteSchedulerSection(const View& view, Page& page) {
  const std::vector<Stats>* stats = view.snapshot.scheduler_stats.get();
  if (stats == nullptr || stats->empty()) return;
  page.Write(kController, *stats);
  page.Write(kCycles, stats->front().cycles);
  std::vector<ExitRow> exits;
  for (const CycleStats& cycle : stats->front().cycles) {
    for (const CycleExits& each : cycle.exits)
      exits.push_back({cycle.name, each.reason, each.count});
  }
  page.Write(kExits, exits);
  page.Write(kRpcsByType, stats->front().rpcs_by_type);
  page.Write(kRpcsByUser, stats->front().rpcs_by_user);
}

}  // namespace

Section SchedulerSection() {
  return {"Scheduler",
          "From Slurm's `sdiag`. `cycle` is `main` or `backfill`. Slurm resets most counters at "
          "midnight UTC. `rate()` handles these resets.",
          {&kController, &kCycles, &kExits, &kRpcsByType, &kRpcsByUser},
          WriteSchedulerSection};
}

}  // namespace batchsight
