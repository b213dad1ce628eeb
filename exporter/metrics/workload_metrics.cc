#include <algorithm>
#include <bitset>
#include <deque>
#include <set>
#include <span>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "exporter/metrics/section.h"
#include "scrapers/model/queue.h"
#include "scrapers/text/values.h"

namespace batchsight {
namespace {

using enum Combine;

// A job, or a stand-in of no tasks that makes a true zero appear.
struct Tasks {
  const Job* job;
  const Owner* owner;
  double count;
  double now;
  std::string_view exception;
};

template <Amount Resources::*kResource>
Amount Total(const Tasks& tasks) {
  return tasks.count == 0 ? 0 : Times(tasks.job->resources.*kResource, tasks.count);
}

template <Amount JobUsage::*kUsage>
Amount Used(const Tasks& tasks) {
  return tasks.job->usage.*kUsage;
}

Amount Wait(const Tasks& tasks) {
  if (!tasks.job->submit_time) return std::nullopt;
  return std::max(0.0, tasks.now - *tasks.job->submit_time);
}

// Held, deferred and dependent jobs are not waiting for the scheduler.
Amount EligibleSince(const Tasks& tasks) {
  const Job& job = *tasks.job;
  if (job.reason_class == ReasonClass::kHeld || job.reason_class == ReasonClass::kBeginTime ||
      job.reason_class == ReasonClass::kDependency) {
    return std::nullopt;
  }
  return job.eligible_time && *job.eligible_time <= tasks.now ? job.eligible_time : std::nullopt;
}

Amount MeasuredCpuAllocation(const Tasks& tasks) {
  const Job& job = *tasks.job;
  if (!job.usage.cpu_seconds || !job.run_seconds) return std::nullopt;
  return Times(job.resources.cpus, *job.run_seconds);
}

const Metric<Tasks> kJobsInState = {.name = "hpc_workload_jobs",
                                    .help = "Unfinished jobs, counting each array task.",
                                    .combine = kSum,
                                    .value = Field<&Tasks::count>};
const Metric<Tasks> kCpusInState = {
    .name = "hpc_workload_cpus",
    .help = "CPUs that unfinished jobs hold, or ask for while they wait.",
    .combine = kSum,
    .value = Total<&Resources::cpus>};
const Metric<Tasks> kGpusInState = {
    .name = "hpc_workload_gpus",
    .help = "GPUs that unfinished jobs hold, or ask for while they wait.",
    .combine = kSum,
    .value = Total<&Resources::gpus>};
const Metric<Tasks> kMemoryInState = {
    .name = "hpc_workload_memory_bytes",
    .help = "Memory that unfinished jobs hold, or ask for while they wait.",
    .combine = kSum,
    .value = Total<&Resources::memory_bytes>};

std::string_view StateOf(const Tasks& tasks) { return Name(tasks.job->state); }

// For a restricted page. The largest and the longest would each be one job's figure.
const Table<Tasks> kTotalsByState(WithOwner<Tasks>({{"state", StateOf}}),
                                  {kJobsInState, kCpusInState, kGpusInState, kMemoryInState});

const Table<Tasks> kByState(
    WithOwner<Tasks>({{"state", StateOf}}),
    {
        kJobsInState,
        kCpusInState,
        kGpusInState,
        kMemoryInState,
        {.name = "hpc_workload_run_time_seconds",
         .help =
             "Run time so far, summed over started jobs. Divide by hpc_workload_jobs for the mean.",
         .combine = kSum,
         .value =
             [](const Tasks& t) {
               return t.job->state == JobState::kPending ? Amount() : t.job->run_seconds;
             }},
        {.name = "hpc_workload_longest_run_time_seconds",
         .help = "The longest run time so far of any unfinished job.",
         .combine = kMax,
         .value =
             [](const Tasks& t) {
               return t.job->state == JobState::kPending ? Amount() : t.job->run_seconds;
             }},
        {.name = "hpc_workload_cpu_used_seconds",
         .help = "CPU time that unfinished jobs have used so far, where the scheduler or the node "
                 "role reports it.",
         .combine = kSum,
         .value = Used<&JobUsage::cpu_seconds>},
        {.name = "hpc_workload_cpu_allocated_seconds",
         .help =
             "Run time multiplied by CPUs, for the jobs that hpc_workload_cpu_used_seconds counts.",
         .combine = kSum,
         .value = MeasuredCpuAllocation},
        {.name = "hpc_workload_memory_used_bytes",
         .help =
             "Memory that unfinished jobs use, where the scheduler or the node role reports it.",
         .combine = kSum,
         .value = Used<&JobUsage::memory_bytes>},
        {.name = "hpc_workload_largest_memory_used_bytes",
         .help = "The most memory that one job has in use.",
         .combine = kMax,
         .value = Used<&JobUsage::memory_bytes>},
        {.name = "hpc_workload_swap_used_bytes",
         .help = "Swap that unfinished jobs use, where the scheduler reports it.",
         .combine = kSum,
         .value = Used<&JobUsage::swap_bytes>},
        {.name = "hpc_workload_largest_swap_used_bytes",
         .help = "The most swap that one job has in use.",
         .combine = kMax,
         .value = Used<&JobUsage::swap_bytes>},
        {.name = "hpc_workload_virtual_memory_used_bytes",
         .help = "Virtual memory that unfinished jobs use, where the scheduler reports it.",
         .combine = kSum,
         .value = Used<&JobUsage::virtual_memory_bytes>},
        {.name = "hpc_workload_largest_virtual_memory_used_bytes",
         .help = "The most virtual memory that one job has in use.",
         .combine = kMax,
         .value = Used<&JobUsage::virtual_memory_bytes>},
    });

const Table<Tasks> kByReason(
    WithOwner<Tasks>({{"reason_class", [](const Tasks& t) { return Name(t.job->reason_class); }},
                      {"reason",
                       [](const Tasks& t) -> std::string_view { return t.job->reason; }}}),
    {
        {.name = "hpc_pending_jobs",
         .help = "Pending jobs, counting each array task.",
         .combine = kSum,
         .value = Field<&Tasks::count>},
        {.name = "hpc_pending_cpus",
         .help = "CPUs that pending jobs ask for.",
         .combine = kSum,
         .value = Total<&Resources::cpus>},
        {.name = "hpc_pending_gpus",
         .help = "GPUs that pending jobs ask for.",
         .combine = kSum,
         .value = Total<&Resources::gpus>},
        {.name = "hpc_pending_wait_seconds",
         .help = "Time since submission, summed over pending jobs. Divide by hpc_pending_jobs for "
                 "the mean.",
         .combine = kSum,
         .value = [](const Tasks& t) { return Times(Wait(t), t.count); }},
        {.name = "hpc_pending_longest_wait_seconds",
         .help = "The longest time since submission of any pending job.",
         .combine = kMax,
         .value = Wait},
        {.name = "hpc_pending_oldest_eligible_timestamp_seconds",
         .help = "The earliest time at which one of the pending jobs became eligible to start.",
         .combine = kMin,
         .value = EligibleSince},
    });

const Table<Tasks> kByException(
    WithOwner<Tasks>({{"exception", Text(&Tasks::exception)}}),
    {
        {.name = "hpc_exception_jobs",
         .help = "Jobs with an exception, whether or not they are within the series limit.",
         .combine = kSum,
         .value = Field<&Tasks::count>},
    });

// The configured owners, such as applications, that have no pending or no running job.
std::vector<Job> ZerosOfConfiguredOwners(const View& view) {
  std::vector<Job> zeros;
  if (!view.snapshot.owners || view.snapshot.owners->empty()) return zeros;
  // By the job's own owner: one that is folded still has its jobs.
  absl::flat_hash_set<std::pair<const Owner*, JobState>> keys;
  for (const JobRow& row : view.workload->all()) keys.emplace(row.job->owner.get(), row.job->state);
  absl::flat_hash_set<std::tuple<std::string_view, std::string_view, JobState>> busy;
  for (const auto& [owner, state] : keys) {
    for (const OwnerField& field : kOwnerFields)
      busy.emplace(field.label, owner->*field.member, state);
  }
  const std::vector<Owner>& owners = *view.snapshot.owners;
  for (const Owner& owner :
       std::span(owners).first(std::min(owners.size(), view.options.max_owners))) {
    for (const JobState state : {JobState::kPending, JobState::kRunning}) {
      const auto has_none = [&](const OwnerField& field) {
        const std::string_view name = owner.*field.member;
        return !name.empty() && !busy.contains(std::tuple(field.label, name, state));
      };
      if (std::ranges::any_of(kOwnerFields, has_none))
        zeros.push_back({.owner = owner, .state = state});
    }
  }
  return zeros;
}

void WriteByState(const Table<Tasks>& table, const View& view, Page& page) {
  const Workload& workload = *view.workload;
  const std::vector<Queue>* queues = view.snapshot.queues.get();
  const std::vector<Job> configured = ZerosOfConfiguredOwners(view);
  using Key = std::pair<const Owner*, JobState>;
  page.WriteGrouped<Key>(table, [&](auto add) {
    absl::flat_hash_set<Key> keys;
    for (const JobRow& row : workload.all()) {
      if (row.job->state == JobState::kFinished) continue;
      const Key key(row.owner, row.job->state);
      add(key, {row.job, row.owner, row.tasks, workload.time()});
      keys.insert(key);
    }
    std::set<JobState> states;
    std::set<std::pair<std::string_view, JobState>> queue_states;
    for (const auto& [owner, state] : keys) {
      states.insert(state);
      queue_states.emplace(owner->queue, state);
    }
    std::deque<Job> zeros;  // Their owners are keys, and so have to last.
    const auto add_zero = [&](const std::string& queue, JobState state) {
      const Job& nothing = zeros.emplace_back(Job{.owner = Owner{.queue = queue}, .state = state});
      add({nothing.owner.get(), state}, {&nothing, nothing.owner.get(), 0});
      states.insert(state);
    };
    for (size_t i = 0; queues != nullptr && i < queues->size(); ++i) {
      const std::string& queue = (*queues)[i].name;
      for (const JobState state : {JobState::kPending, JobState::kRunning}) {
        if (!queue_states.contains({queue, state})) add_zero(queue, state);
      }
    }
    for (const Job& nothing : configured) {
      add({nothing.owner.get(), nothing.state}, {&nothing, nothing.owner.get(), 0});
    }
    for (const JobState state : kUnfinishedStates) {
      if (!states.contains(state)) add_zero("", state);
    }
  });
}

void WriteByReason(const Workload& workload, Page& page) {
  using Key = std::tuple<const Owner*, ReasonClass, std::string_view>;
  page.WriteGrouped<Key>(kByReason, [&](auto add) {
    std::bitset<kReasonClasses.size()> classes;
    for (const JobRow& row : workload.all()) {
      const Job& job = *row.job;
      if (job.state != JobState::kPending) continue;
      add({row.owner, job.reason_class, job.reason}, {&job, row.owner, row.tasks, workload.time()});
      classes.set(static_cast<size_t>(job.reason_class));
    }
    for (const ReasonClass reason_class : kReasonClasses) {
      const Job nothing{.reason_class = reason_class};
      if (!classes.test(static_cast<size_t>(reason_class)))
        add({nothing.owner.get(), reason_class, ""}, {&nothing, nothing.owner.get(), 0});
    }
  });
}

void WriteByException(const Workload& workload, Page& page) {
  using Key = std::pair<const Owner*, std::string_view>;
  page.WriteGrouped<Key>(kByException, [&](auto add) {
    bool any_overrun = false;
    for (const JobRow& row : workload.all()) {
      for (const std::string_view exception : row.exceptions) {
        add({row.owner, exception}, {row.job, row.owner, row.tasks, workload.time(), exception});
        any_overrun = any_overrun || exception == kOverrun;
      }
    }
    const Job nothing;
    if (!any_overrun)
      add({nothing.owner.get(), kOverrun}, {&nothing, nothing.owner.get(), 0, 0, kOverrun});
  });
}

void WriteWorkloadSection(const View& view, Page& page) {
  if (view.workload == nullptr) return;
  WriteByState(kByState, view, page);
  WriteByReason(*view.workload, page);
  WriteByException(*view.workload, page);
}

}  // namespace

void WriteWorkloadTotals(const View& view, Page& page) {
  if (view.workload != nullptr) WriteByState(kTotalsByState, view, page);
}

Section WorkloadSection() {
  return {"Workload",
          "These metrics count every job. A job that waits in several queues counts under the "
          "first. Above `--metrics.max-owners`,\n"
          "the smallest owners are summed as `(other)` in each queue, so totals stay exact.\n\n"
          "If no job has a given state or reason class, one series without an owner shows 0. The "
          "states `pending` and `running`\n"
          "also show 0 in each empty queue, and in each LSF application and job group that has no "
          "such job.\n\n"
          "- `state`: `pending` (held and deferred jobs too), `starting`, `running`, `suspended`, "
          "`completing`, `error`, `unknown`.\n"
          "- `reason_class`: `resources`, `priority`, `limit`, `license`, `dependency`, `held`, "
          "`begin_time`, `reservation`,\n"
          "  `unavailable`, `other`. `reason` is the scheduler's own, without ids and host names.",
          {&kByState, &kByReason, &kByException},
          WriteWorkloadSection};
}

}  // namespace batchsight
