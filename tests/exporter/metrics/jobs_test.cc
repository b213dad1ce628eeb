#include <rapidcheck.h>

#include <algorithm>
#include <random>

#include "gmock/gmock.h"
#include "tests/exporter/metrics/rendered_page.h"

namespace batchsight {
namespace {

using ::testing::ElementsAre;
using testing::RenderedPage;
using ::testing::UnorderedElementsAre;
using ::testing::UnorderedElementsAreArray;
using Jobs = std::vector<Job>;

Job Running(std::string_view id, double cpus, std::string user = "ann",
            std::string queue = "batch") {
  return {.id = id,
          .owner = Owner{.queue = std::move(queue), .user = std::move(user)},
          .state = JobState::kRunning,
          .resources = {.cpus = cpus},
          .run_seconds = 100};
}

Job Pending(std::string_view id, double submitted, int64_t tasks = 1) {
  return {.id = id,
          .tasks = tasks,
          .state = JobState::kPending,
          .resources = {.cpus = 2},
          .submit_time = submitted};
}

TEST(JobAlerts, SayTheSizeTheNodesAndHowLong) {
  Job job = Running("1", 8);
  job.name = "md";
  job.resources.gpus = 1;
  job.nodes = std::vector<std::string>{"a", "b", "c", "d", "e", "f"};
  job.run_seconds = 5000;
  job.time_limit_seconds = 3600;
  const RenderedPage page({}, Jobs{job, Running("2", 1)});
  EXPECT_EQ(page.Sum("hpc_job_exception_seconds"), 1400);
  EXPECT_THAT(page.Values("hpc_job_exception_seconds", "nodes",
                          {{"name", "md"}, {"size", "8 CPUs, 1 GPU"}}),
              ElementsAre("a, b, c, d and 2 more"));
}

TEST(Overrun, BeginsAfterTheLimitPlusGraceOrTheQueueThreshold) {
  ExceptionRules rules{.general = {.overrun_grace = 60},
                       .queues = {{"debug", {.overrun_after = 99}}}};
  Job job = Running("1", 1);
  EXPECT_THAT(ExceptionsOf(job, rules), ElementsAre());
  job.time_limit_seconds = 40;
  EXPECT_THAT(ExceptionsOf(job, rules), ElementsAre());
  job.time_limit_seconds = 39;
  EXPECT_THAT(ExceptionsOf(job, rules), ElementsAre("overrun"));
  job.exceptions = {"overrun"};
  EXPECT_THAT(ExceptionsOf(job, rules), ElementsAre("overrun"));

  job = Running("2", 1, "ann", "debug");
  EXPECT_THAT(ExceptionsOf(job, rules), ElementsAre("overrun"));
  for (const JobState state : {JobState::kSuspended, JobState::kFinished, JobState::kPending}) {
    job.state = state;
    EXPECT_THAT(ExceptionsOf(job, rules), ElementsAre());
  }
}

TEST(JobBudget, TakesOverrunsThenTheLargestAndTheOldest) {
  Job overrun = Running("late", 1);
  overrun.run_seconds = 9000;
  overrun.time_limit_seconds = 60;
  const RenderedPage page({.max_jobs = 3}, Jobs{Running("small", 2), Pending("new", 900),
                                                Running("large", 64), Pending("old", 10), overrun});
  EXPECT_THAT(page.Values("hpc_job_info", "job_id"), UnorderedElementsAre("late", "large", "old"));
  EXPECT_EQ(page.Sum("batchsight_budget_omitted", {{"budget", "jobs"}}), 2);
  EXPECT_EQ(page.Sum("hpc_workload_jobs"), 5);
}

TEST(JobBudget, ALiveJobBeatsAFinishedOneWithItsId) {
  const Job finished{
      .id = "7", .state = JobState::kFinished, .resources = {.cpus = 99}, .submit_time = 500};
  for (const Jobs& jobs : {Jobs{finished, Running("7", 4)}, Jobs{Running("7", 4), finished}}) {
    const RenderedPage page({}, jobs);
    EXPECT_THAT(page.Values("hpc_job_info", "state"), ElementsAre("running"));
    EXPECT_EQ(page.Sum("hpc_job_cpus"), 4);
    EXPECT_EQ(page.Sum("hpc_workload_cpus"), 4);
  }
}

TEST(Workload, AnArrayInSeveralRowsIsOneJobAndCountsEveryTask) {
  const RenderedPage page({},
                          Jobs{Pending("5_*", 400, 10), Pending("5_*", 400, 3), Pending("6", 900)});
  EXPECT_THAT(page.Values("hpc_job_info", "job_id"), UnorderedElementsAre("5_*", "6"));
  EXPECT_EQ(page.Sum("hpc_job_tasks"), 13);
  EXPECT_EQ(page.Sum("hpc_pending_cpus"), 28);
  EXPECT_EQ(page.Sum("hpc_pending_wait_seconds"), 13 * 600 + 100);
  EXPECT_EQ(page.Sum("hpc_pending_longest_wait_seconds"), 600);
}

TEST(Workload, AnUnknownValueHasNoSeries) {
  const RenderedPage page({}, Jobs{Running("1", 4)});
  EXPECT_EQ(page.Sum("hpc_workload_memory_bytes", {{"state", "running"}}), std::nullopt);
  EXPECT_EQ(page.Sum("hpc_workload_cpu_allocated_seconds"), std::nullopt);
  EXPECT_EQ(page.Sum("hpc_job_memory_bytes"), std::nullopt);
}

TEST(Workload, NamesThatRepairToTheSameTextAreOneSeries) {
  const RenderedPage page({}, Jobs{Running("1", 1, "caf\xE9"), Running("2", 2, "caf\xE8")});
  EXPECT_THAT(page.Values("hpc_workload_cpus", "user", {{"state", "running"}}),
              ElementsAre("caf\uFFFD"));
  EXPECT_EQ(page.Sum("hpc_workload_cpus"), 3);
}

TEST(OwnerBudget, FoldsTheSmallestAndKeepsTheQueue) {
  const RenderedPage page({.max_owners = 1},
                          Jobs{Running("1", 1, "ann"), Running("2", 64, "ben"),
                               Running("3", 2, "cy"), Running("4", 8, "di", "gpu")});
  EXPECT_EQ(page.Sum("hpc_workload_cpus", {{"user", "ben"}}), 64);
  EXPECT_EQ(
      page.Sum("hpc_workload_cpus", {{"user", "(other)"}, {"queue", "batch"}, {"project", ""}}), 3);
  EXPECT_EQ(page.Sum("hpc_workload_cpus", {{"user", "(other)"}, {"queue", "gpu"}}), 8);
  EXPECT_EQ(page.Sum("batchsight_budget_omitted", {{"budget", "owners"}}), 3);
  EXPECT_THAT(page.Values("hpc_job_info", "user", {{"job_id", "1"}}), ElementsAre("ann"));
}

TEST(Budgets, TotalsAreExactAndTheChoiceIgnoresOrder) {
  EXPECT_TRUE(rc::check([](const std::vector<uint8_t>& sizes) {
    const MetricsOptions options{.max_jobs = *rc::gen::inRange<size_t>(0, 12),
                                 .max_owners = *rc::gen::inRange<size_t>(0, 6)};
    Jobs jobs;
    double cpus = 0;
    for (size_t i = 0; i < std::min<size_t>(sizes.size(), 20); ++i) {
      const std::string id = std::to_string(i);
      jobs.push_back(sizes[i] % 3 == 0 ? Pending(id, sizes[i] % 4)
                                       : Running(id, sizes[i] % 4, std::to_string(sizes[i] % 7)));
      cpus += *jobs.back().resources.cpus;
    }
    const RenderedPage page(options, jobs);
    RC_ASSERT(*page.Sum("hpc_workload_cpus") == cpus);
    const std::vector<std::string> shown = page.Values("hpc_job_info", "job_id");
    RC_ASSERT(shown.size() == std::min(jobs.size(), options.max_jobs));
    std::ranges::shuffle(jobs, std::mt19937(1));
    EXPECT_THAT(RenderedPage(options, jobs).Values("hpc_job_info", "job_id"),
                UnorderedElementsAreArray(shown));
  }));
}

TEST(ConfiguredOwners, ShowZeroOnlyWhereTheyHaveNoJob) {
  MetricsOptions options;
  options.max_owners = 2;
  const auto running = [](const char* id, const char* application, double cpus) {
    return Job{.id = id,
               .owner = Owner{.application = application},
               .state = JobState::kRunning,
               .resources = {.cpus = cpus}};
  };
  const testing::RenderedPage page(
      options, std::vector{running("1", "a", 8), running("2", "b", 8), running("3", "folded", 1)},
      std::vector<Owner>{
          {.job_group = "/idle"}, {.application = "folded"}, {.application = "late"}});
  EXPECT_EQ(page.Sum("hpc_workload_cpus", {{"job_group", "/idle"}, {"state", "running"}}), 0);
  EXPECT_EQ(page.Sum("hpc_workload_jobs", {{"application", "folded"}, {"state", "pending"}}), 0);
  EXPECT_FALSE(page.Sum("hpc_workload_jobs", {{"application", "folded"}, {"state", "running"}}));
  EXPECT_FALSE(page.Sum("hpc_workload_jobs", {{"application", "late"}})) << "past the limit";
  EXPECT_EQ(page.Sum("hpc_workload_jobs"), 3);
}

}  // namespace
}  // namespace batchsight
