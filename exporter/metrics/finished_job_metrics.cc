#include <map>
#include <set>
#include <string>

#include "exporter/accounting/measures.h"
#include "exporter/metrics/section.h"

namespace batchsight {
namespace {

struct Ended {
  const FinishedJob* job;
};

template <Amount (*kMeasure)(const FinishedJob&)>
Amount Measure(const Ended& ended) {
  return kMeasure(*ended.job);
}

template <auto kMember>
Amount Recorded(const Ended& ended) {
  return ended.job->*kMember;
}

const Label<Ended> kEndedId = {
    "job_id", [](const Ended& ended) -> std::string_view { return ended.job->id; }};

const Table<Ended> kOutcome(
    {kEndedId, {"outcome", [](const Ended& ended) { return Name(ended.job->outcome); }}},
    {{.name = "hpc_job_outcome_info", .help = "How a finished job ended.", .value = One}});

const Table<Ended> kFigures(
    {kEndedId}, {
                    {.name = "hpc_job_exit_code",
                     .help = "The exit status of a finished job's script.",
                     .value = Recorded<&FinishedJob::exit_code>},
                    {.name = "hpc_job_exit_signal",
                     .help = "The signal that ended the job.",
                     .value = Recorded<&FinishedJob::signal>},
                    {.name = "hpc_job_cpu_efficiency_ratio",
                     .help = "CPU time / (run time x CPUs) of a finished job.",
                     .value = Measure<CpuEfficiency>},
                    {.name = "hpc_job_memory_efficiency_ratio",
                     .help = "Peak memory / allocated memory of a finished job. Absent if the job "
                             "ran out of memory.",
                     .value = Measure<MemoryEfficiency>},
                    {.name = "hpc_job_time_efficiency_ratio",
                     .help = "Run time / time limit of a finished job.",
                     .value = Measure<TimeEfficiency>},
                    {.name = "hpc_job_energy_joules",
                     .help = "Energy that a finished job used: its share of its nodes' meters, or "
                             "the scheduler's figure if the job had its nodes to itself.",
                     .value = [](const Ended& ended) { return EnergyOf(*ended.job).joules; }},
                });

struct Advised : Advice {
  std::string_view job_id;
};

const Table<Advised> kAdvice(
    {{"job_id", Text(&Advised::job_id)}},
    {
        {.name = "hpc_job_advice_cpus",
         .help = "CPUs to ask for next time.",
         .value = Field<&Advice::cpus>},
        {.name = "hpc_job_advice_gpus",
         .help = "GPUs to ask for next time.",
         .value = Field<&Advice::gpus>},
        {.name = "hpc_job_advice_memory_bytes",
         .help = "Memory to ask for next time, summed over all the job's nodes.",
         .value = Field<&Advice::memory_bytes>},
        {.name = "hpc_job_advice_time_limit_seconds",
         .help = "The time limit to ask for next time.",
         .value = Field<&Advice::time_limit_seconds>},
    });

struct ArrayOutcome {
  std::string_view array_id;
  std::string_view outcome;
  double tasks;
};

const Table<ArrayOutcome> kEndedTasks(
    {{"array_id", Text(&ArrayOutcome::array_id)}, {"outcome", Text(&ArrayOutcome::outcome)}},
    {{.name = "hpc_array_finished_tasks",
      .help = "The array's tasks that have ended. `completed` and `failed` always appear.",
      .value = Field<&ArrayOutcome::tasks>}});

const Table<ArrayTotals> kArrays(
    {{"array_id", Text(&ArrayTotals::id)}},
    {
        {.name = "hpc_array_cpu_used_seconds",
         .help = "CPU time that the array's finished tasks used.",
         .value = Field<&ArrayTotals::cpu_used_seconds>},
        {.name = "hpc_array_cpu_allocated_seconds",
         .help = "Run time multiplied by CPUs, for the tasks that hpc_array_cpu_used_seconds "
                 "counts. Divide that metric by this one for CPU efficiency.",
         .value = Field<&ArrayTotals::cpu_allocated_seconds>},
        {.name = "hpc_array_memory_peak_bytes",
         .help = "The most memory that one finished task of the array used.",
         .value = Field<&ArrayTotals::peak_memory_bytes>},
    });

void WriteAdvice(const std::vector<Ended>& ended, const std::vector<ArrayTotals>& arrays,
                 Page& page) {
  std::map<std::string_view, Advice> of_arrays;
  for (const ArrayTotals& array : arrays) of_arrays[array.id] = Advise(array.needs);
  page.WriteEach(kAdvice, [&](auto add) {
    for (const auto [job] : ended)
      add({job->array_id.empty() ? Advise(NeedsOf(*job)) : of_arrays[job->array_id], job->id});
  });
}

void WriteFinishedJobSection(const View& view, Page& page) {
  const AccountingSummary* accounting = view.snapshot.accounting.get();
  if (view.workload == nullptr || accounting == nullptr) return;
  std::vector<Ended> ended;
  std::set<std::string_view> shown_arrays;
  for (const JobRow& row : view.workload->shown()) {
    if (row.record != nullptr) ended.push_back({row.record});
    shown_arrays.insert(row.job->array_id);
  }
  page.Write(kOutcome, ended);
  page.Write(kFigures, ended);

  std::vector<ArrayTotals> arrays = accounting->arrays;
  std::erase_if(arrays, [&](const ArrayTotals& array) { return !shown_arrays.contains(array.id); });
  page.WriteEach(kEndedTasks, [&](auto add) {
    for (const ArrayTotals& array : arrays) {
      for (const Outcome outcome : kOutcomes) {
        const double tasks = array.tasks.at(static_cast<size_t>(outcome));
        if (tasks > 0 || outcome == Outcome::kCompleted || outcome == Outcome::kFailed)
          add({array.id, Name(outcome), tasks});
      }
    }
  });
  page.Write(kArrays, arrays);
  WriteAdvice(ended, arrays, page);
}

}  // namespace

Section FinishedJobSection() {
  return {"Each finished job",
          "After a job ends, it has these series and those of [Jobs](#jobs) for the time in "
          "`accounting.show_finished`, if it is within\n"
          "the series limit. This includes a job that started and ended between two polls. An "
          "array has its series while any of its\n"
          "tasks is shown. [Advice](advice.md) explains how the advice is calculated. See also "
          "[energy](energy.md#a-jobs-figure).",
          {&kOutcome, &kFigures, &kAdvice, &kEndedTasks, &kArrays},
          WriteFinishedJobSection};
}

}  // namespace batchsight
