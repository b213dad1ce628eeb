#include <algorithm>
#include <cmath>
#include <span>
#include <string>
#include <vector>

#include "exporter/metrics/section.h"
#include "exporter/output/quantities.h"
#include "fmt/format.h"
#include "fmt/ranges.h"

namespace batchsight {
namespace {

constexpr size_t kMostNamedNodes = 4;

struct JobAlert {
  std::string_view id;
  std::string_view exception;
  std::string_view name;
  std::string size;
  std::string nodes;
  double seconds;
};

const Table<JobAlert> kJobAlerts(
    {{"job_id", Text(&JobAlert::id)},
     {"exception", Text(&JobAlert::exception)},
     {"name", Text(&JobAlert::name), "name"},
     {"size", Text(&JobAlert::size)},
     {"nodes", Text(&JobAlert::nodes)}},
    {{.name = "hpc_job_exception_seconds",
      .help = "How long, at least, the job has been idle, had an idle GPU, overrun or been stuck. "
              "`size` and `nodes` are text for the alert's description.",
      .value = Field<&JobAlert::seconds>}});

struct WantedJob {
  std::string_view id;
  Amount waiting_jobs;
};

const Table<WantedJob> kWantedJobs(
    {{"job_id", Text(&WantedJob::id)}},
    {{.name = "hpc_job_blocked_jobs",
      .help = "Estimated number of pending jobs that need this job's unused CPUs or GPUs. Only for "
              "a job that is idle or has an idle GPU.",
      .value = Field<&WantedJob::waiting_jobs>}});

std::string SizeInWords(const Resources& held) {
  std::vector<std::string> parts;
  const auto count = [&](Amount number, std::string_view noun) {
    if (number > 0) parts.push_back(fmt::format("{} {}{}", *number, noun, number == 1 ? "" : "s"));
  };
  count(held.cpus, "CPU");
  count(held.gpus, "GPU");
  if (held.memory_bytes > 0) parts.push_back(DescribeBytes(*held.memory_bytes));
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string NodesInWords(std::span<const std::string> nodes) {
  const size_t named = std::min(nodes.size(), kMostNamedNodes);
  std::string text = fmt::format("{}", fmt::join(nodes.first(named), ", "));
  if (named < nodes.size()) text += fmt::format(" and {} more", nodes.size() - named);
  return text;
}

// 0 where only the scheduler has given the verdict.
double SecondsSo(const JobRow& row, std::string_view exception, const JobListing& listing,
                 const Thresholds& thresholds) {
  const Job& job = *row.job;
  if (exception == kOverrun) {
    return job.run_seconds.value_or(0) - std::min(job.time_limit_seconds.value_or(HUGE_VAL),
                                                  thresholds.overrun_after.value_or(HUGE_VAL));
  }
  Instant since;
  if (exception == kStuck) {
    if (const JobHistory* history = listing.HistoryOf(job)) since = history->state_since;
  } else if (const auto idle = listing.idle.find(job.id); idle != listing.idle.end()) {
    since = exception == kIdle ? idle->second.cpus_since : idle->second.gpus_since;
  }
  return listing.time - since.value_or(listing.time);
}

void WriteJobAlerts(const View& view, Page& page) {
  if (view.workload == nullptr) return;
  page.WriteEach(kJobAlerts, [&](auto add) {
    for (const JobRow& row : view.workload->all()) {
      for (const std::string_view exception : row.exceptions) {
        if (!IsAlerting(exception)) continue;
        const Job& job = *row.job;
        const double seconds = SecondsSo(row, exception, *view.snapshot.jobs,
                                         view.options.exceptions.For(job.owner->queue));
        add({job.id, exception, job.name, SizeInWords(job.resources), NodesInWords(job.nodes),
             std::max(0.0, std::round(seconds))});
      }
    }
  });
  const JobListing& listing = *view.snapshot.jobs;
  page.WriteEach(kWantedJobs, [&](auto add) {
    for (const Job& job : listing.jobs) {
      const auto idle = listing.idle.empty() ? listing.idle.end() : listing.idle.find(job.id);
      if (idle != listing.idle.end()) add({job.id, idle->second.waiting_jobs});
    }
  });
}

}  // namespace

Section JobAlertSection() {
  return {"Job alerts",
          "The alerts on jobs read these series for their text. They appear even for a job past "
          "the series limit.",
          {&kJobAlerts, &kWantedJobs},
          WriteJobAlerts};
}

}  // namespace batchsight
