#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "exporter/metrics/counter_table.h"
#include "exporter/metrics/section.h"
#include "exporter/tracking/job_counters.h"

namespace batchsight {
namespace {

struct Profile : Thresholds {
  std::string number;
  std::string_view queue;
};

Metric<Profile> Threshold(std::string_view name, std::string_view help,
                          Amount (*value)(const Profile&)) {
  return {.name = name, .help = help, .value = value};
}

const Table<Profile> kThresholds(
    {{"profile", Text(&Profile::number)}, {"queue", Text(&Profile::queue), "queue"}},
    {
        Threshold(
            "hpc_threshold_idle_window_seconds",
            "The period over which a job's CPU use is measured, to decide whether the job is idle.",
            Field<&Profile::idle_window>),
        Threshold("hpc_threshold_idle_ratio",
                  "A job is idle if its used CPU time divided by its allocated CPU time is below "
                  "this ratio.",
                  Field<&Profile::idle_below>),
        Threshold("hpc_threshold_idle_gpu_window_seconds",
                  "How long a GPU must go unused to be idle.", Field<&Profile::idle_gpu_window>),
        Threshold("hpc_threshold_idle_gpu_ratio",
                  "A GPU is unused if its activity is below this ratio. Where activity is not "
                  "measured, utilisation is used.",
                  Field<&Profile::idle_gpu_below>),
        Threshold("hpc_threshold_low_efficiency_ratio",
                  "A job has low efficiency if its CPU efficiency is below this ratio.",
                  Field<&Profile::low_efficiency_below>),
        Threshold("hpc_threshold_very_low_efficiency_ratio",
                  "A job has very low efficiency if its CPU efficiency is below this ratio.",
                  Field<&Profile::very_low_efficiency_below>),
        Threshold("hpc_threshold_memory_limit_ratio",
                  "A job is near its memory limit if it uses more than this share of the limit.",
                  Field<&Profile::memory_limit_above>),
        Threshold("hpc_threshold_overrun_seconds",
                  "Any job that runs longer than this is an overrun. Absent if it is not set.",
                  Field<&Profile::overrun_after>),
        Threshold("hpc_threshold_overrun_grace_seconds",
                  "A job is an overrun if it passes its own time limit by more than this.",
                  Field<&Profile::overrun_grace>),
        Threshold("hpc_threshold_underrun_seconds",
                  "A job is an underrun if it ends abnormally with less run time than this.",
                  Field<&Profile::underrun_before>),
        Threshold("hpc_threshold_critical_cpus",
                  "An alert on a job is critical if the job holds at least this many CPUs.",
                  Field<&Profile::critical_cpus>),
        Threshold("hpc_threshold_critical_gpus",
                  "An alert on a job is critical if the job holds at least this many GPUs.",
                  Field<&Profile::critical_gpus>),
        Threshold("hpc_threshold_critical_memory_bytes",
                  "An alert on a job is critical if the job holds at least this much memory.",
                  Field<&Profile::critical_memory_bytes>),
    });

// A started job, one more label value, and a figure.
struct Watched {
  std::string_view id;
  std::string detail;
  Amount value;
};

const Label<Watched> kWatchedId = {"job_id", Text(&Watched::id)};

const Table<Watched> kSince(
    {kWatchedId, {"profile", Text(&Watched::detail)}},
    {{.name = "hpc_job_state_since_timestamp_seconds",
      .help = "The earliest time at which the job is known to have been in its current state. Not "
              "for pending or finished jobs. `profile` names the job's thresholds.",
      .value = Field<&Watched::value>}});

const Table<Watched> kRecentCpu(
    {kWatchedId},
    {{.name = "hpc_job_recent_cpu_ratio",
      .help = "The job's used CPU time divided by its allocated CPU time, in the last idle window.",
      .value = Field<&Watched::value>}});

struct Verdict {
  const Job* job;
  const Owner* owner;
  std::string_view exception;
};

const Label<Verdict> kVerdictId = {
    "job_id", [](const Verdict& verdict) -> std::string_view { return verdict.job->id; }};

const Table<Verdict> kVerdicts(
    WithOwner<Verdict>({kVerdictId, {"exception", Text(&Verdict::exception)}}),
    {{.name = "hpc_job_exception",
      .help = "1 while the job has the exception. `idle`, `idle_gpu`, `overrun` and `stuck` appear "
              "even for a job past the series limit.",
      .value = One}});

const Table<Verdict> kCritical(
    {kVerdictId}, {{.name = "hpc_job_critical_info",
                    .help = "1 if the job has the exception `idle`, `idle_gpu`, `overrun` or "
                            "`stuck`, and is large enough for a critical alert.",
                    .value = One}});

const Table<Watched> kIdleGpus(
    {kWatchedId},
    {{.name = "hpc_job_idle_gpus",
      .help = "Number of the job's GPUs that were unused for the whole idle window for GPUs, if "
              "there are any. It appears even for a job past the series limit.",
      .value = Field<&Watched::value>}});

struct HeldGpu {
  std::string_view job_id;
  std::string_view node;
  std::string_view gpu;
  double unused_seconds;
};

const Table<HeldGpu> kUnusedGpus(
    {{"job_id", Text(&HeldGpu::job_id)},
     {"node", Text(&HeldGpu::node)},
     {"gpu", Text(&HeldGpu::gpu)}},
    {{.name = "hpc_job_gpu_idle_seconds",
      .help =
          "How long the GPU has been unused. Only for GPUs that are known to belong to the job.",
      .value = Field<&HeldGpu::unused_seconds>}});

const Table<Snapshot> kEvidence({}, {
                                        {.name = "batchsight_evidence_nodes",
                                         .help = "Number of nodes for which the latest poll of "
                                                 "--prometheus.url found job or GPU series.",
                                         .value =
                                             [](const Snapshot& snapshot) {
                                               return snapshot.evidence
                                                          ? Amount(snapshot.evidence->nodes)
                                                          : Amount();
                                             }},
                                    });

struct Judging {
  bool is_current;
};

const Table<Judging> kJudging({}, {{.name = "batchsight_verdicts_current",
                                    .help = "0 after the exporter starts, until it has read "
                                            "--prometheus.url for the first time. Otherwise 1.",
                                    .value = Field<&Judging::is_current>}});

struct NodeEnds {
  std::string_view node;
  double jobs = 0;
  double underruns = 0;
  std::set<std::string_view> users;
};

const Table<NodeEnds> kEnds(
    {{"node", Text(&NodeEnds::node)}},
    {
        {.name = "hpc_node_recent_finished_jobs",
         .help = "Job attempts that ended on the node within accounting.show_finished. Only for "
                 "nodes with an underrun.",
         .value = Field<&NodeEnds::jobs>},
        {.name = "hpc_node_recent_underrun_jobs",
         .help =
             "Job attempts that ended on the node as underruns within accounting.show_finished.",
         .value = Field<&NodeEnds::underruns>},
        {.name = "hpc_node_recent_underrun_users",
         .help = "Number of users who had an underrun on the node within accounting.show_finished.",
         .value = [](const NodeEnds& ends) { return Amount(ends.users.size()); }},
    });

const CounterTable kUnderruns(kUnderrunCounter, {}, CounterTable::By::kOwner,
                              {{"hpc_underrun_jobs_total",
                                "Job attempts that ended abnormally and early."}});

std::string ProfileOf(const ExceptionRules& rules, std::string_view queue) {
  const auto own = rules.queues.find(queue);
  return std::to_string(own == rules.queues.end() ? 0
                                                  : 1 + std::distance(rules.queues.begin(), own));
}

void WriteThresholds(const ExceptionRules& rules, Page& page) {
  std::vector<Profile> profiles = {{rules.general, "0"}};
  for (const auto& [queue, own] : rules.queues)
    profiles.push_back({own, ProfileOf(rules, queue), queue});
  page.Write(kThresholds, profiles);
}

void WriteStarted(const Workload& workload, const ExceptionRules& rules, Page& page) {
  std::vector<Watched> starts;
  std::vector<Watched> ratios;
  for (const JobRow& row : workload.shown()) {
    const Job& job = *row.job;
    if (job.state == JobState::kPending || job.state == JobState::kFinished) continue;
    if (row.history != nullptr && row.history->state == job.state) {
      starts.push_back(
          {job.id, ProfileOf(rules, job.owner->queue), std::floor(row.history->state_since)});
      if (job.usage.recent_cpu_ratio) ratios.push_back({job.id, "", job.usage.recent_cpu_ratio});
    }
  }
  page.Write(kSince, starts);
  page.Write(kRecentCpu, ratios);
}

bool IsCritical(const Job& job, const Thresholds& thresholds) {
  const Resources& held = job.resources;
  return held.cpus >= thresholds.critical_cpus || held.gpus >= thresholds.critical_gpus ||
         held.memory_bytes >= thresholds.critical_memory_bytes;
}

// The series limit must not decide who is paged for.
void WriteVerdicts(const Workload& workload, const ExceptionRules& rules, Page& page) {
  std::vector<Verdict> verdicts;
  std::vector<Verdict> critical;
  for (const JobRow& row : workload.shown()) {
    for (const std::string_view exception : row.exceptions) {
      if (!IsAlerting(exception)) verdicts.push_back({row.job, row.owner, exception});
    }
  }
  for (const JobRow& row : workload.all()) {
    const Owner* owner = row.job->owner.get();
    for (const std::string_view exception : row.exceptions) {
      if (!IsAlerting(exception)) continue;
      verdicts.push_back({row.job, owner, exception});
      if (IsCritical(*row.job, rules.For(owner->queue))) critical.push_back({row.job});
    }
  }
  page.Write(kVerdicts, verdicts);
  page.Write(kCritical, critical);
}

void WriteGpus(const Workload& workload, const JobListing& listing, Page& page) {
  if (listing.gpus.empty()) return;
  std::vector<Watched> idle;
  for (const Job& job : listing.jobs) {
    const auto gpus = listing.gpus.find(job.id);
    if (gpus != listing.gpus.end() && gpus->second.idle > 0)
      idle.push_back({job.id, "", gpus->second.idle});
  }
  page.Write(kIdleGpus, idle);
  page.WriteEach(kUnusedGpus, [&](auto add) {
    for (const JobRow& row : workload.shown()) {
      const auto gpus = listing.gpus.find(row.job->id);
      if (gpus == listing.gpus.end()) continue;
      for (const auto& [id, seconds] : gpus->second.unused_seconds)
        add({row.job->id, id.first, id.second, std::round(seconds)});
    }
  });
}

void WriteNodeEnds(const std::vector<FinishedJob>& recent, const ExceptionRules& rules,
                   Page& page) {
  std::map<std::string_view, NodeEnds> by_node;
  for (const FinishedJob& job : recent) {
    const bool is_underrun = IsUnderrun(job, rules);
    for (const std::string& node : job.nodes) {
      NodeEnds& ends = by_node.try_emplace(node, NodeEnds{node}).first->second;
      ++ends.jobs;
      if (!is_underrun) continue;
      ++ends.underruns;
      ends.users.insert(job.owner.user);
    }
  }
  page.WriteEach(kEnds, [&](auto add) {
    for (const auto& [node, ends] : by_node) {
      if (ends.underruns > 0) add(ends);
    }
  });
}

void WriteExceptionSection(const View& view, Page& page) {
  const ExceptionRules& rules = view.options.exceptions;
  if (view.workload != nullptr) {
    WriteThresholds(rules, page);
    WriteStarted(*view.workload, rules, page);
    WriteVerdicts(*view.workload, rules, page);
    WriteGpus(*view.workload, *view.snapshot.jobs, page);
    const bool reads_nodes =
        std::ranges::count(view.health.sources, "prometheus", &SourceHealth::name) > 0;
    page.Write(kJudging, {{!reads_nodes || view.snapshot.jobs->has_node_evidence}});
  }
  page.WriteEach(kEvidence, [&](auto add) { add(view.snapshot); });
  const AccountingSummary* accounting = view.snapshot.accounting.get();
  const auto* counters = view.snapshot.counters.get();
  if (accounting == nullptr || !accounting->has_history || counters == nullptr) return;
  WriteNodeEnds(accounting->recent, rules, page);
  kUnderruns.Write(*counters, page);
}

}  // namespace

Section ExceptionSection() {
  return {
      "Exceptions",
      "See [exceptions](exceptions.md). In alerts, read `hpc:job_exception`, which keeps its value "
      "while the exporter restarts.\n\n"
      "- `exception`: `idle`, `idle_gpu`, `low_efficiency`, `very_low_efficiency`, `memory_limit`, "
      "`overrun`, `underrun`,\n"
      "  `flapping`, `stuck`, `dependency`.\n"
      "- `profile` is 0 for the general thresholds, which have no `queue`, and another number for "
      "each queue that has its own thresholds.\n"
      "- `accounting.show_finished` sets how long [finished jobs are shown](#each-finished-job).",
      {&kVerdicts, &kCritical, &kIdleGpus, &kUnusedGpus, &kRecentCpu, &kSince, &kThresholds,
       &kEvidence, &kJudging, &kEnds, &kUnderruns},
      WriteExceptionSection};
}

}  // namespace batchsight
