#include <string>

#include "absl/container/flat_hash_set.h"
#include "exporter/accounting/measures.h"
#include "exporter/metrics/section.h"

namespace batchsight {
namespace {

template <auto kMember>
Amount OfJob(const JobRow& row) {
  return row.job->*kMember;
}

template <Amount Resources::*kResource>
Amount Holds(const JobRow& row) {
  return row.job->resources.*kResource;
}

template <Amount JobUsage::*kUsage>
Amount Uses(const JobRow& row) {
  return row.job->usage.*kUsage;
}

// A job and one or two more label values.
struct JobFact {
  const Job* job;
  const Owner* owner;
  std::string_view first;
  std::string_view second;
  double tasks = 0;
};

template <typename Item>
Label<Item> JobLabel(std::string_view name, ShortText Job::*member, std::string_view subject = {}) {
  return {name, [member](const Item& item) -> std::string_view { return item.job->*member; },
          subject};
}

const Label<JobFact> kJobId = JobLabel<JobFact>("job_id", &Job::id);
const Label<JobFact> kArrayId = JobLabel<JobFact>("array_id", &Job::array_id);

const Table<JobRow> kJobInfo(
    WithOwner<JobRow>({JobLabel<JobRow>("job_id", &Job::id),
                       JobLabel<JobRow>("name", &Job::name, "name"),
                       {"state", [](const JobRow& row) { return Name(row.job->state); }},
                       JobLabel<JobRow>("native_state", &Job::native_state)}),
    {{.name = "hpc_job_info",
      .help = "1 for each job. The pending tasks of an array count as one job.",
      .value = One}});

const Table<JobRow> kJobFigures(
    {JobLabel<JobRow>("job_id", &Job::id)},
    {
        {.name = "hpc_job_tasks",
         .help = "Number of pending tasks in an array. The other series with this job_id describe "
                 "one task.",
         .value =
             [](const JobRow& row) {
               return row.job->id.ends_with('*') && row.tasks > 0 ? Amount(row.tasks) : Amount();
             }},
        {.name = "hpc_job_cpus",
         .help = "CPUs that the job holds or asks for.",
         .value = Holds<&Resources::cpus>},
        {.name = "hpc_job_gpus",
         .help = "GPUs that the job holds or asks for.",
         .value = Holds<&Resources::gpus>},
        {.name = "hpc_job_memory_bytes",
         .help = "Memory that the job holds or asks for, over all its nodes.",
         .value = Holds<&Resources::memory_bytes>},
        {.name = "hpc_job_nodes",
         .help = "Nodes that the job holds or asks for.",
         .value = Holds<&Resources::nodes>},
        {.name = "hpc_job_time_limit_seconds",
         .help = "The job's time limit.",
         .value = OfJob<&Job::time_limit_seconds>},
        {.name = "hpc_job_run_time_seconds",
         .help = "Run time of a started job at the last poll, as the scheduler counts it.",
         .value =
             [](const JobRow& row) {
               return row.job->state == JobState::kPending ? Amount() : row.job->run_seconds;
             }},
        {.name = "hpc_job_submit_timestamp_seconds",
         .help = "When the job was submitted.",
         .value = OfJob<&Job::submit_time>},
        {.name = "hpc_job_eligible_timestamp_seconds",
         .help = "When a pending job became, or will become, eligible to start.",
         .value =
             [](const JobRow& row) {
               return row.job->state == JobState::kPending ? row.job->eligible_time : Amount();
             }},
        {.name = "hpc_job_start_timestamp_seconds",
         .help = "When the job started.",
         .value = OfJob<&Job::start_time>},
        {.name = "hpc_job_expected_start_timestamp_seconds",
         .help = "When the scheduler expects a pending job to start.",
         .value = OfJob<&Job::expected_start_time>},
        {.name = "hpc_job_end_timestamp_seconds",
         .help = "When the job ended.",
         .value = OfJob<&Job::end_time>},
        {.name = "hpc_job_priority",
         .help = "A pending job's priority, on the scheduler's own scale.",
         .value =
             [](const JobRow& row) {
               return row.job->state == JobState::kPending ? row.job->priority : Amount();
             }},
        {.name = "hpc_job_restarts",
         .help = "Number of times that the job was requeued. Absent if it never was.",
         .value =
             [](const JobRow& row) {
               return row.job->restarts > 0 ? row.job->restarts : Amount();
             }},
        {.name = "hpc_job_cpu_used_seconds_total",
         .help = "CPU time that the job has used, where the scheduler or the node role reports it.",
         .type = MetricType::kCounter,
         .value = Uses<&JobUsage::cpu_seconds>},
        {.name = "hpc_job_running_cpu_efficiency_ratio",
         .help = "CPU time / (run time x CPUs) of an unfinished job, after its first two minutes.",
         .value =
             [](const JobRow& row) {
               const bool is_due =
                   row.job->state != JobState::kFinished && row.job->run_seconds >= 120;
               return is_due ? CpuEfficiencySoFar(*row.job) : Amount();
             }},
        {.name = "hpc_job_memory_used_bytes",
         .help = "Memory that the job uses, where the scheduler or the node role reports it.",
         .value = Uses<&JobUsage::memory_bytes>},
        {.name = "hpc_job_memory_peak_bytes",
         .help = "The job's highest memory use so far, where the scheduler or the node role "
                 "reports it.",
         .value = Uses<&JobUsage::peak_memory_bytes>},
        {.name = "hpc_job_swap_used_bytes",
         .help = "Swap that the job uses, where the scheduler reports it.",
         .value = Uses<&JobUsage::swap_bytes>},
        {.name = "hpc_job_virtual_memory_used_bytes",
         .help = "Virtual memory that the job uses, where the scheduler reports it.",
         .value = Uses<&JobUsage::virtual_memory_bytes>},
    });

const Table<JobFact> kJobReason(
    {kJobId, {"reason_class", Text(&JobFact::first)}, {"reason", Text(&JobFact::second)}},
    {{.name = "hpc_job_pending_reason_info", .help = "Why a pending job waits.", .value = One}});

const Table<JobFact> kAlias(
    {kJobId, JobLabel<JobFact>("raw_id", &Job::raw_id)},
    {{.name = "hpc_job_alias_info",
      .help = "The id that the job has on its nodes, if that differs from job_id.",
      .value = One}});

const Table<JobFact> kPart({kJobId,
                            JobLabel<JobFact>("het_job_id", &Job::het_id),
                            {"het_offset", Text(&JobFact::first)}},
                           {{.name = "hpc_job_het_info",
                             .help = "The heterogeneous job that this job is a part of.",
                             .value = One}});

const Table<JobFact> kPlacement({kJobId, {"node", Text(&JobFact::first)}},
                                {{.name = "hpc_job_node_info",
                                  .help = "1 for each node that an unfinished job holds.",
                                  .value = One}});

const Table<JobFact> kArrayInfo(
    WithOwner<JobFact>({kArrayId, JobLabel<JobFact>("name", &Job::name, "name")}),
    {{.name = "hpc_array_info",
      .help = "1 for each array that has a task within the series limit.",
      .value = One}});

const Table<JobFact> kArrayTasks(
    {kArrayId, {"state", Text(&JobFact::first)}},
    {{.name = "hpc_array_tasks",
      .help = "The array's unfinished tasks, whether or not they are within the series limit.",
      .combine = Combine::kSum,
      .value = Field<&JobFact::tasks>}});

void WriteFacts(const std::vector<JobRow>& shown, Page& page) {
  const auto write = [&](const Table<JobFact>& table, auto facts_of) {
    page.WriteEach(table, [&](auto add) {
      for (const JobRow& row : shown) {
        facts_of(row, [&](std::string_view first, std::string_view second = {}) {
          add({row.job, row.owner, first, second});
        });
      }
    });
  };
  write(kJobReason, [](const JobRow& row, auto add) {
    if (row.job->state == JobState::kPending) add(Name(row.job->reason_class), row.job->reason);
  });
  write(kAlias, [](const JobRow& row, auto add) {
    if (!row.job->raw_id.empty()) add("");
  });
  write(kPart, [](const JobRow& row, auto add) {
    if (!row.job->het_id.empty()) add(std::to_string(row.job->het_offset));
  });
  write(kPlacement, [](const JobRow& row, auto add) {
    if (row.job->state == JobState::kFinished) return;
    for (const std::string& node : row.job->nodes) add(node);
  });
}

void WriteArrays(const Workload& workload, Page& page) {
  absl::flat_hash_set<std::string_view> arrays;
  page.WriteEach(kArrayInfo, [&](auto add) {
    for (const JobRow& row : workload.shown()) {
      if (!row.job->array_id.empty() && arrays.insert(row.job->array_id).second)
        add({row.job, row.owner});
    }
  });
  page.WriteEach(kArrayTasks, [&](auto add) {
    for (const JobRow& row : workload.all()) {
      if (!arrays.contains(row.job->array_id)) continue;
      add({.job = row.job, .first = Name(JobState::kPending)});
      add({.job = row.job, .first = Name(JobState::kRunning)});
      if (row.job->state == JobState::kFinished) continue;
      add({.job = row.job, .first = Name(row.job->state), .tasks = row.tasks});
    }
  });
}

void WriteJobSection(const View& view, Page& page) {
  if (view.workload == nullptr) return;
  page.Write(kJobInfo, view.workload->shown());
  page.Write(kJobFigures, view.workload->shown());
  WriteFacts(view.workload->shown(), page);
  WriteArrays(*view.workload, page);
}

}  // namespace

Section JobSection() {
  return {"Jobs",
          "`job_id` is `123`, `123_4` for an array task, and `123_*` for an array's pending tasks. "
          "Each part of a\n"
          "heterogeneous job has its own id. `state` can also be `finished`, while the scheduler "
          "still lists the job\n"
          "or [for a while](#each-finished-job) after accounting reports it.\n\n"
          "At most `--metrics.max-jobs` jobs have series. They are chosen in this order:\n\n"
          "1. Idle and overrun jobs.\n"
          "2. Jobs with other exceptions.\n"
          "3. The largest started jobs and the longest-waiting jobs, in equal numbers.\n"
          "4. The jobs that finished most recently.",
          {&kJobInfo, &kJobFigures, &kJobReason, &kAlias, &kPart, &kPlacement, &kArrayInfo,
           &kArrayTasks},
          WriteJobSection};
}

}  // namespace batchsight
