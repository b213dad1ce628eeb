#include <algorithm>

#include "scrapers/slurm/array_range.h"
#include "scrapers/slurm/fields.h"
#include "scrapers/slurm/gres.h"
#include "scrapers/slurm/hostlist.h"
#include "scrapers/slurm/job_state.h"
#include "scrapers/slurm_rest/parsers.h"
#include "scrapers/slurm_rest/reply.h"
#include "scrapers/text/strings.h"
#include "scrapers/text/values.h"

namespace batchsight::slurm_rest {
namespace {

// The flags that squeue prints in place of the base state; the first that applies.
constexpr std::string_view kStateFlags[] = {
    "COMPLETING",    "STAGE_OUT",    "CONFIGURING",  "RESIZING", "REQUEUED",
    "REQUEUE_FED",   "REQUEUE_HOLD", "SPECIAL_EXIT", "STOPPED",  "REVOKED",
    "RESV_DEL_HOLD", "SIGNALING",    "EXPEDITING"};
constexpr double kMaxHetOffset = 1e6;

std::optional<int64_t> CountTasks(std::string_view ranges, const Job& job, Parsed<Job>& parsed) {
  if (!ranges.ends_with("...")) return slurm::CountArrayTasks(ranges);
  parsed.Warn(
      fmt::format("slurmrestd cut short the tasks of array {}, so too few are counted; start it "
                  "with SLURM_BITSTR_LEN=0",
                  job.array_id));
  return slurm::CountArrayTasks(ranges.substr(0, ranges.rfind(',')));
}

bool ReadIds(const Json& record, Job& job, Parsed<Job>& parsed) {
  job.id = record["job_id"].Id();
  if (job.id.empty()) return false;
  if (record["het_job_id"].Count() > 0) {
    job.het_id = record["het_job_id"].Id();
    job.het_offset =
        static_cast<int>(std::min(record["het_job_offset"].Count().value_or(0), kMaxHetOffset));
  }
  if (record["array_job_id"].Count().value_or(0) == 0) return true;
  job.array_id = record["array_job_id"].Id();
  if (const std::string_view ranges = record["array_task_string"].Text(); !ranges.empty()) {
    const std::optional<int64_t> tasks = CountTasks(ranges, job, parsed);
    job.id = fmt::format("{}_*", job.array_id);
    job.tasks = tasks.value_or(0);
    return tasks.has_value();
  }
  if (const std::string task = record["array_task_id"].Id(); !task.empty()) {
    job.raw_id = std::exchange(job.id, fmt::format("{}_{}", job.array_id, task));
  }
  return true;
}

bool ReadState(const Json& record, Job& job) {
  const std::vector<std::string> states = record["job_state"].Texts();
  if (states.empty()) return false;
  const auto* flag = std::ranges::find_first_of(kStateFlags, states);
  job.native_state = flag == std::end(kStateFlags) ? states.front() : *flag;
  job.state = slurm::ClassifyJobState(job.native_state);
  if (job.state != JobState::kPending) return true;
  // Like squeue, prefer the description.
  const std::string_view description = record["state_description"].Text();
  slurm::PendingReason reason = slurm::ClassifyReason(description);
  if (description.empty() || reason.text == "Other")
    reason = slurm::ClassifyReason(record["state_reason"].Text());
  slurm::ApplyReason(reason, job);
  job.dependency = record["dependency"].Text();
  if (const std::string_view all = record["partition"].Text(); Contains(all, ",")) job.queues = all;
  return true;
}

// What the job holds, or else what it asks for.
std::string_view TresOf(const Json& record) {
  const std::string_view held = record["tres_alloc_str"].Text();
  return held.empty() ? record["tres_req_str"].Text() : held;
}

Resources ReadResources(const Json& record) {
  const std::string_view tres = TresOf(record);
  Resources resources{.cpus = slurm::TresValue(tres, "cpu"),
                      .memory_bytes = slurm::TresValue(tres, "mem", kMebibyte),
                      .nodes = slurm::TresValue(tres, "node")};
  if (!resources.cpus) resources.cpus = record["cpus"].Count();
  if (!resources.nodes) resources.nodes = record["node_count"].Count();
  // What each node gave tells of GPUs that the site does not track as a TRES.
  double given = 0;
  for (const Json& node : record["gres_detail"].Items())
    given += slurm::CountGres(slurm::ParseGres(node.Text()), "gpu").value_or(0);
  resources.gpus = given > 0
                       ? given
                       : slurm::JobGpus(tres, {.per_node = record["tres_per_node"].Text(),
                                               .per_job = record["tres_per_job"].Text(),
                                               .per_task = record["tres_per_task"].Text(),
                                               .nodes = resources.nodes,
                                               .tasks = record["tasks"].Count(),
                                               .per_socket = record["tres_per_socket"].Text()});
  slurm::MarkUnreadable(tres, resources);
  return resources;
}

// `suspend_time` is the latest suspension or resumption, and `pre_sus_time` the run before it.
Amount RunSeconds(const Json& record, const Job& job, double now) {
  const Amount earlier = record["pre_sus_time"].Count();
  if (job.native_state == "SUSPENDED") return earlier;
  const Instant resumed = record["suspend_time"].Time();
  const Instant since = resumed ? resumed : job.start_time;
  if (!since) return std::nullopt;
  const bool has_ended = job.state == JobState::kFinished || job.state == JobState::kCompleting;
  const double until = has_ended ? record["end_time"].Time().value_or(now) : now;
  return std::max(until - *since, 0.0) + (resumed ? earlier.value_or(0) : 0);
}

// Slurm keeps forecasts in the same fields as facts.
void ReadTimes(const Json& record, double now, Job& job) {
  job.submit_time = record["submit_time"].Time();
  job.eligible_time = record["eligible_time"].Time();
  job.time_limit_seconds = Times(record["time_limit"].Count(), 60);
  const Instant start = record["start_time"].Time();
  if (job.state == JobState::kPending) {
    job.expected_start_time = start;
    return;
  }
  if (job.state == JobState::kFinished) {
    job.end_time = record["end_time"].Time();
    if (record["nodes"].Text().empty() && start == job.end_time) return;
  }
  job.start_time = start;
  job.run_seconds = RunSeconds(record, job, now);
}

std::string NameOrId(const Json& name, const Json& id) {
  return name.Text().empty() ? id.Id() : std::string(name.Text());
}

bool AddJob(const Json& record, double now, Parsed<Job>& parsed) {
  Job job;
  if (!ReadIds(record, job, parsed) || !ReadState(record, job)) return false;
  job.name = record["name"].Text();
  job.owner = Owner{.queue = std::string(slurm::FirstOf(record["partition"].Text())),
                    .user = NameOrId(record["user_name"], record["user_id"]),
                    .group = NameOrId(record["group_name"], record["group_id"]),
                    .account = std::string(record["account"].Text()),
                    .qos = std::string(slurm::FirstOf(record["qos"].Text()))};
  job.resources = ReadResources(record);
  job.billing_rate = slurm::TresValue(TresOf(record), "billing");
  ReadTimes(record, now, job);
  job.priority = record["priority"].Count();
  job.restarts = record["restart_cnt"].Count();
  if (job.state != JobState::kPending)
    job.nodes = slurm::HostsOrWarn(record["nodes"].Text(), "job", job.id, parsed);
  parsed.records.push_back(std::move(job));
  return true;
}

}  // namespace

absl::StatusOr<Parsed<Job>> ParseJobs(std::string_view reply, const ParseContext& context) {
  const auto now = static_cast<double>(absl::ToUnixSeconds(context.now));
  return ParseList<Job>(reply, "jobs", [now](const Json& record, Parsed<Job>& parsed) {
    return AddJob(record, now, parsed);
  });
}

}  // namespace batchsight::slurm_rest
