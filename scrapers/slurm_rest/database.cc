// What slurmdbd keeps: finished jobs, budgets and clusters.

#include <algorithm>

#include "scrapers/slurm/allocations.h"
#include "scrapers/slurm/fields.h"
#include "scrapers/slurm/gres.h"
#include "scrapers/slurm/hostlist.h"
#include "scrapers/slurm/outcome.h"
#include "scrapers/slurm/step_peaks.h"
#include "scrapers/slurm_rest/parsers.h"
#include "scrapers/slurm_rest/reply.h"
#include "scrapers/text/strings.h"
#include "scrapers/text/values.h"

namespace batchsight::slurm_rest {
namespace {

void ReadIds(const Json& record, FinishedJob& job, Parsed<FinishedJob>& parsed) {
  job.id = record["job_id"].Id();
  const Json array = record["array"];
  if (array["job_id"].Count().value_or(0) == 0) return;
  job.array_id = array["job_id"].Id();
  if (const std::string task = array["task_id"].Id(); task.empty()) {
    job.id = fmt::format("{}_*", job.array_id);
    slurm::ApplyTasks(array["task"].Text(), job, parsed);
  } else {
    job.raw_id = std::exchange(job.id, fmt::format("{}_{}", job.array_id, task));
  }
}

// The job's own CPU time is 0 in most releases, so it is added up from the steps.
void AddStep(const Json& step, FinishedJob& job, slurm::StepPeaks& peaks) {
  if (std::ranges::any_of(step["state"].Texts(), slurm::IsStepUnfinished))
    job.is_provisional = true;
  // Slurm calls a step's use "requested".
  const std::string used = TresText(step["tres"]["requested"]["total"]);
  if (used.empty()) return;
  const Json cpu = step["time"]["total"];
  job.cpu_seconds = job.cpu_seconds.value_or(0) + cpu["seconds"].Count().value_or(0) +
                    cpu["microseconds"].Count().value_or(0) / 1e6;
  peaks.Add(used, step["time"]["start"].Time(), step["time"]["end"].Time());
}

void ReadRun(const Json& record, FinishedJob& job, Parsed<FinishedJob>& parsed) {
  const std::string tres = TresText(record["tres"]["allocated"]);
  slurm::ApplyTres(tres, job);
  job.energy_joules = slurm::IfMeasured(slurm::TresValue(tres, "energy"));
  job.shares_energy = job.energy_joules.has_value();
  job.start_time = record["time"]["start"].Time();
  job.run_seconds = record["time"]["elapsed"].Count();
  slurm::TrimToResize(job);
  job.nodes = slurm::HostsOrWarn(record["nodes"].Text(), "job", job.id, parsed);
  const Json exit = record["exit_code"];
  slurm::ApplyExit(exit["return_code"].Count(),
                   exit["signal"]["id"].Or(exit["signal"]["signal_id"]).Count(), job);
  // v0.0.38 reports success for a job that failed.
  if (job.outcome == Outcome::kFailed && job.exit_code == 0) job.exit_code.reset();
  slurm::StepPeaks peaks;
  for (const Json& step : record["steps"].Items()) AddStep(step, job, peaks);
  peaks.ApplyTo(job);
}

bool AddFinishedJob(const Json& record, Parsed<FinishedJob>& parsed) {
  const std::vector<std::string> states = record["state"]["current"].Texts();
  if (states.empty() || !record["job_id"].Count()) return false;
  // A flag, such as REQUEUED, follows the base state and says more.
  const auto state = std::find_if(states.rbegin(), states.rend(), [](const std::string& name) {
    return slurm::ClassifyOutcome(name).has_value();
  });
  if (state == states.rend()) return true;
  const Json time = record["time"];
  const Instant end = time["end"].Time();
  if (!end) return false;

  FinishedJob job;
  ReadIds(record, job, parsed);
  job.name = record["name"].Text();
  job.owner.queue = slurm::FirstOf(record["partition"].Text());
  job.owner.user = record["user"].Text();
  job.owner.group = record["group"].Text();
  job.owner.account = record["account"].Text();
  job.owner.qos = slurm::FirstOf(record["qos"].Text());
  job.outcome = slurm::ClassifyOutcome(*state).value_or(Outcome::kFailed);
  job.native_outcome = *state;
  job.submit_time = time["submission"].Time();
  job.eligible_time = time["eligible"].Time();
  job.end_time = *end;
  job.time_limit_seconds = Times(time["limit"].Count(), 60);
  if (record["nodes"].Text() == slurm::kNeverRan) {
    slurm::ApplyTres(TresText(record["tres"]["requested"]), job);
  } else {
    ReadRun(record, job, parsed);
  }
  parsed.records.push_back(std::move(job));
  return true;
}

void AddBudgets(const Json& minutes, Allocation holder, Parsed<Allocation>& parsed) {
  const std::string limits = TresText(minutes);
  for (const auto& [tres, pool] : slurm::kBudgetPools) {
    const Amount limit = slurm::TresValue(limits, tres);
    if (!limit) continue;
    holder.pool = pool;
    holder.limit_hours = *limit / 60;
    parsed.records.push_back(holder);
  }
}

}  // namespace

std::string TresText(const Json& list) {
  std::string text;
  for (const Json& tres : list.Items()) {
    const std::string_view name = tres["name"].Text();
    text += fmt::format("{}{}{}={},", tres["type"].Text(), name.empty() ? "" : "/", name,
                        tres["count"].Id());
  }
  return text;
}

absl::StatusOr<Parsed<FinishedJob>> ParseFinishedJobs(std::string_view reply) {
  return ParseList<FinishedJob>(reply, "jobs", AddFinishedJob);
}

absl::StatusOr<Parsed<Allocation>> ParseAssociationBudgets(std::string_view reply,
                                                           std::string_view cluster) {
  auto budgets =
      ParseList<Allocation>(reply, "associations", [&](const Json& record, auto& parsed) {
        const Allocation holder{.account = std::string(record["account"].Text()),
                                .user = std::string(record["user"].Text())};
        if (holder.account.empty()) return false;
        if (record["cluster"].Text() == cluster)
          AddBudgets(record["max"]["tres"]["group"]["minutes"], holder, parsed);
        return true;
      });
  if (budgets.ok()) budgets->records = slurm::SumByHolder(std::move(budgets->records));
  return budgets;
}

absl::StatusOr<Parsed<Allocation>> ParseQosBudgets(std::string_view reply) {
  ASSIGN_OR_RETURN(const Members members, OpenReply(reply));
  const std::string_view key = Member(members, "QOS").empty() ? "qos" : "QOS";
  return ParseList<Allocation>(members, key, [](const Json& record, auto& parsed) {
    const Allocation holder{.qos = std::string(record["name"].Text())};
    if (holder.qos.empty()) return false;
    AddBudgets(record["limits"]["max"]["tres"]["minutes"]["total"], holder, parsed);
    return true;
  });
}

absl::StatusOr<Parsed<std::string>> ParseClusterNames(std::string_view reply) {
  return ParseList<std::string>(reply, "clusters", [](const Json& record, auto& parsed) {
    const std::string_view name = record["name"].Text();
    if (!name.empty()) parsed.records.emplace_back(name);
    return !name.empty();
  });
}

}  // namespace batchsight::slurm_rest
