#include <algorithm>
#include <map>
#include <set>
#include <string>

#include "exporter/accounting/arrays.h"
#include "exporter/accounting/job_store.h"
#include "exporter/accounting/wait_comparison.h"
#include "exporter/api/job_api.h"
#include "exporter/api/job_lookup.h"
#include "exporter/api/json_reply.h"
#include "exporter/explanation/explanation.h"
#include "exporter/tracking/job_history_store.h"
#include "exporter/tracking/summary_store.h"
#include "exporter/views/advice_json.h"
#include "exporter/views/job_json.h"
#include "exporter/views/summary_json.h"
#include "scrapers/text/strings.h"

namespace batchsight {
namespace {

constexpr size_t kMostTasksShown = 1000;
constexpr const char* kNoSuchJob = "no such job is known";

std::vector<const Job*> ListedTasks(const JobSources& sources, std::string_view array_id) {
  std::vector<const Job*> tasks;
  for (const Job& job : sources.snapshot.jobs->jobs) {
    if (job.array_id == array_id && sources.viewer.Sees(*job.owner)) tasks.push_back(&job);
  }
  return tasks;
}

bool HasUnfinished(const std::vector<const Job*>& tasks) {
  return std::ranges::any_of(tasks,
                             [](const Job* job) { return job->state != JobState::kFinished; });
}

// A task shares its script with the rest of its array.
Needs NeedsOfScript(const ReadTransaction& transaction, const FinishedJob& record,
                    const JobSources& sources) {
  if (record.array_id.empty()) return NeedsOf(record);
  Needs needs;
  needs.is_unfinished = HasUnfinished(ListedTasks(sources, record.array_id));
  ForEachAttemptInArray(transaction, record.array_id, [&](const FinishedJob& attempt, bool) {
    if (sources.viewer.Sees(attempt.owner)) needs.Add(attempt);
  });
  return needs;
}

void AddAdviceAndWaits(const ReadTransaction& transaction, const Needs& needs,
                       std::string_view queue, const JobSources& sources, Json& job) {
  AddAdvice(needs, sources.scheduler, job);
  if (AsksForMuchLess(needs))
    AddWaitComparison(needs, *sources.recent_waits(transaction), queue, job);
}

void AddRecorded(const ReadTransaction& transaction, const FinishedJob& record,
                 const JobSources& sources, Json& job) {
  AddNodes(record.nodes, job);
  const std::optional<JobSummary> summary = FindSummary(transaction, record);
  AddSummary(summary ? &*summary : nullptr, &record, job);
  AddAdviceAndWaits(transaction, NeedsOfScript(transaction, record, sources), record.owner.queue,
                    sources, job);
}

Json UnfinishedJson(const Job& listed, const JobSources& sources) {
  Json job = ListedJson(listed, nullptr, sources);
  AddNodes(listed.nodes, job);
  const std::optional<JobSummary> summary = sources.summary_of(listed.id);
  AddSummary(summary ? &*summary : nullptr, nullptr, job);
  if (listed.state == JobState::kPending)
    job["explanation"] =
        ExplanationJson(listed, sources.snapshot, sources.options.labels, sources.viewer);
  return job;
}

// Null if nothing is known of the job. `listed` may be null.
Json EndedJson(const ReadTransaction& transaction, std::string_view id, const Job* listed,
               const JobSources& sources) {
  std::optional<JobHistory> history;
  std::optional<FinishedJob> record;
  Json job;
  if (listed != nullptr) {
    record = RecordOf(transaction, *listed, sources.viewer);
    job = ListedJson(*listed, record ? &*record : nullptr, sources);
    if (const JobHistory* own = sources.snapshot.jobs->HistoryOf(*listed)) history = *own;
  } else {
    history = FindPastJob(transaction, id);
    for (const SharedHistory& departed : sources.snapshot.jobs->departed) {
      if (departed->id == id) history = *departed;
    }
    if (history && !sources.viewer.Sees(*history->owner)) history.reset();
    record =
        LastAttempt(transaction, id, history ? &history->submit_time : nullptr, sources.viewer);
    if (!record && !history) return nullptr;
    job = JobJson({nullptr, history ? &*history : nullptr, record ? &*record : nullptr},
                  sources.options.labels, sources.options.exceptions);
  }
  if (record) {
    AddRecorded(transaction, *record, sources, job);
  } else if (history) {
    const std::optional<JobSummary> summary =
        FindSummary(transaction, id, history->submit_time.value_or(0), transaction.now);
    AddSummary(summary ? &*summary : nullptr, nullptr, job);
  }
  return job;
}

// Null if there is no such array.
Json ArrayJson(const ReadTransaction& transaction, std::string_view id, const JobSources& sources) {
  const std::vector<const Job*> listed = ListedTasks(sources, id);
  Json tasks = Json::array();
  std::map<std::string, double> tally;
  std::set<std::string_view> unfinished;
  std::map<std::string_view, const Job*> unrecorded;
  for (const Job* task : listed) {
    if (task->state == JobState::kFinished) {
      unrecorded[task->id] = task;
      continue;
    }
    tally[std::string(Name(task->state))] += static_cast<double>(task->tasks);
    if (unfinished.insert(task->id).second && tasks.size() < kMostTasksShown)
      tasks.push_back(ListedJson(*task, nullptr, sources));
  }
  Needs needs;
  std::string queue;
  ForEachAttemptInArray(transaction, id, [&](const FinishedJob& attempt, bool is_last) {
    if (!sources.viewer.Sees(attempt.owner)) return;
    // Ids wrap.
    if (!listed.empty() && attempt.owner.user != listed.front()->owner->user) return;
    needs.Add(attempt);
    queue = attempt.owner.queue;
    if (!is_last || (unfinished.contains(attempt.id) && !attempt.id.ends_with('*'))) return;
    unrecorded.erase(attempt.id);
    tally[std::string(Name(attempt.outcome))] += static_cast<double>(attempt.tasks);
    if (tasks.size() == kMostTasksShown) return;
    const FinishedJob whole = WithParts(transaction, attempt);
    tasks.push_back(
        JobJson({.record = &whole}, sources.options.labels, sources.options.exceptions));
  });
  for (const auto& [task_id, task] : unrecorded) {
    tally[std::string(Name(task->state))] += static_cast<double>(task->tasks);
    if (tasks.size() < kMostTasksShown) tasks.push_back(ListedJson(*task, nullptr, sources));
  }
  if (tasks.empty()) return nullptr;

  Json array = {{"job_id", JsonLabel(id)}};
  for (const auto& [name, count] : tally) SetNumber(array["tally"], name, count);
  needs.is_unfinished |= !unfinished.empty() || !unrecorded.empty();
  AddAdviceAndWaits(transaction, needs, queue, sources, array);
  array["array_tasks"] = std::move(tasks);
  return array;
}

}  // namespace

absl::StatusOr<Json> FindJob(std::string_view id, const JobSources& sources) {
  // That is the array id of every job that is in no array.
  if (id.empty()) return absl::NotFoundError(kNoSuchJob);
  const Job* listed = nullptr;
  for (const Job& job : sources.snapshot.jobs->jobs) {
    if (job.id != id || !sources.viewer.Sees(*job.owner)) continue;
    if (listed == nullptr || job.state < listed->state) listed = &job;
  }
  if (listed != nullptr && listed->state != JobState::kFinished)
    return UnfinishedJson(*listed, sources);

  Json json;
  const absl::Status status = sources.read_ledger([&](const ReadTransaction& transaction) {
    json = EndedJson(transaction, id, listed, sources);
    if (json.is_null()) json = ArrayJson(transaction, id, sources);
  });
  if (!status.ok() && listed != nullptr) return UnfinishedJson(*listed, sources);
  if (!status.ok()) return absl::UnavailableError(status.message());
  if (json.is_null()) return absl::NotFoundError(kNoSuchJob);
  return json;
}

SharedDocument ShowJob(const Request& request, const JobSources& sources) {
  if (!sources.snapshot.jobs) return JobsUnknown();
  const absl::StatusOr<Json> job =
      FindJob(request.path.substr(request.path.rfind('/') + 1), sources);
  if (job.ok()) return JsonReply(200, *job);
  return ErrorReply(absl::IsNotFound(job.status()) ? 404 : 503, MessageOf(job.status()));
}

}  // namespace batchsight
