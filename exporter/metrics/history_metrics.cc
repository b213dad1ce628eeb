#include "exporter/metrics/counter_table.h"
#include "exporter/metrics/section.h"
#include "exporter/tracking/job_counters.h"

namespace batchsight {
namespace {

struct Spent {
  std::string_view id;
  double value = 0;
  JobState state = JobState::kPending;
  const ReasonTime* reason = nullptr;
};

const Label<Spent> kSpentId = {"job_id", Text(&Spent::id)};
const Label<Spent> kSpentState = {"state", [](const Spent& spent) { return Name(spent.state); }};

const Table<Spent> kChanges({kSpentId},
                            {{.name = "hpc_job_state_changes",
                              .help = "Number of changes of the job's state that polls have seen.",
                              .value = Field<&Spent::value>}});

const Table<Spent> kStates({kSpentId, kSpentState},
                           {{.name = "hpc_job_state_seconds",
                             .help = "Time that the job has spent `pending`, `running` or "
                                     "`suspended`. Absent for a state with no time.",
                             .value = Field<&Spent::value>}});

const Table<Spent> kReasons(
    {kSpentId,
     kSpentState,
     {"reason_class", [](const Spent& spent) { return Name(spent.reason->reason_class); }},
     {"reason", [](const Spent& spent) -> std::string_view { return spent.reason->reason; }}},
    {{.name = "hpc_job_reason_seconds",
      .help = "Time for which the job was seen `pending` or `suspended` for the reason.",
      .combine = Combine::kSum,
      .value = Field<&Spent::value>}});

const CounterTable kPending(kPendingCounter, {{"queue", "queue"}, {"reason_class"}, {"reason"}},
                            CounterTable::By::kDetailsOnly,
                            {{"hpc_pending_seconds_total",
                              "Time that jobs were seen pending, counting each array task."}});

const CounterTable kSuspended(kSuspendedCounter, {{"queue", "queue"}, {"reason"}},
                              CounterTable::By::kDetailsOnly,
                              {{"hpc_suspended_seconds_total",
                                "Time that jobs were seen suspended."}});

void WriteJobs(const Workload& workload, Page& page) {
  const auto write = [&](const Table<Spent>& table, auto facts_of) {
    page.WriteEach(
        table,
        [&](auto add) {
          JobHistory job;  // Reused, to keep its storage.
          for (const JobRow& row : workload.shown()) {
            if (row.history == nullptr) continue;
            job = *row.history;
            job.Extend(workload.time());
            facts_of(job, add);
          }
        },
        workload.shown().size());
  };
  write(kChanges, [](const JobHistory& job, auto add) {
    add({job.id, static_cast<double>(job.state_changes)});
  });
  write(kStates, [](const JobHistory& job, auto add) {
    for (const JobState state : {JobState::kPending, JobState::kRunning, JobState::kSuspended}) {
      if (job.SecondsIn(state) > 0) add({job.id, job.SecondsIn(state), state});
    }
  });
  write(kReasons, [](const JobHistory& job, auto add) {
    for (const ReasonTime& reason : job.reasons)
      add({job.id, reason.seconds, reason.state, &reason});
  });
}

void WriteHistorySection(const View& view, Page& page) {
  if (view.workload == nullptr) return;
  WriteJobs(*view.workload, page);
  if (const auto* counters = view.snapshot.counters.get()) {
    kPending.Write(*counters, page);
    kSuspended.Write(*counters, page);
  }
}

}  // namespace

Section HistorySection() {
  return {"Pending history",
          "A job has these series only while the scheduler lists it and it is within the series "
          "limit. The [API](api.md) has every job,\n"
          "even after the job ends. See [pending history](exceptions.md#pending-history) for how "
          "time is counted.",
          {&kChanges, &kStates, &kReasons, &kPending, &kSuspended},
          WriteHistorySection};
}

}  // namespace batchsight
