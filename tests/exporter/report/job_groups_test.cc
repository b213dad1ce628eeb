#include "exporter/report/job_groups.h"

#include "gmock/gmock.h"

namespace batchsight {
namespace {

// It holds its CPUs for an hour, and uses one.
FinishedJob HourLong(const std::string& name, double cpus) {
  return {.id = name,
          .name = name,
          .owner = {.user = "alice"},
          .outcome = Outcome::kCompleted,
          .resources = {.cpus = cpus},
          .cpu_seconds = kHour,
          .start_time = kHour,
          .end_time = 2 * kHour};
}

void AddAll(const std::vector<FinishedJob>& jobs, JobGroups& groups) {
  for (const FinishedJob& job : jobs) groups.Add(job, 1, CountedWaste(job, {}).value());
}

TEST(JobGroups, RepeatsDifferOnlyInTheirDigits) {
  JobGroups groups(10);
  AddAll({HourLong("fit-1", 4), HourLong("fit-22", 4), HourLong("fit-3", 6), HourLong("plot", 4),
          HourLong("busy", 1)},
         groups);
  const std::vector<JobGroup> heaviest = groups.Heaviest(10);
  ASSERT_EQ(heaviest.size(), 3);
  EXPECT_EQ(heaviest[0].id, "fit-22");
  EXPECT_EQ(heaviest[0].attempts, 2);
  EXPECT_EQ(heaviest[0].waste.cpu_seconds, 6 * kHour);
  EXPECT_EQ(heaviest[0].waste.gpu_seconds, Amount());
  EXPECT_EQ(heaviest[1].id, "fit-3");
  EXPECT_EQ(heaviest[2].id, "plot");
}

TEST(JobGroups, ARecountMendsAGroupThatWasForgotten) {
  std::vector<FinishedJob> jobs = {HourLong("often", 2), HourLong("a", 3), HourLong("b", 4),
                                   HourLong("c", 5), HourLong("d", 6)};
  jobs.insert(jobs.end(), 9, HourLong("often", 2));
  JobGroups groups(4);
  AddAll(jobs, groups);
  ASSERT_TRUE(groups.has_forgotten());
  EXPECT_EQ(groups.Heaviest(1).at(0).attempts, 9);
  groups.BeginRecount();
  AddAll(jobs, groups);
  EXPECT_EQ(groups.Heaviest(9).size(), 4);
  EXPECT_EQ(groups.Heaviest(1).at(0).waste.cpu_seconds, 10 * kHour);
}

TEST(JobGroups, AnExemptionCoversOnlyItsResource) {
  FinishedJob job = HourLong("train", 4);
  job.resources.gpus = 2;
  job.measured = {.gpu_seconds = 2 * kHour, .gpu_used_seconds = kHour / 2};
  const auto exempt_from = [&](std::vector<std::string> exceptions) {
    return CountedWaste(
        job, {.exemptions = {{.users = {"alice"}, .exceptions = std::move(exceptions)}}});
  };
  EXPECT_EQ(exempt_from({"overrun"}).value().Weight(), (3 + 10 * 1.5) * kHour);
  EXPECT_EQ(exempt_from({"idle"}).value().Weight(), 10 * 1.5 * kHour);
  EXPECT_EQ(exempt_from({"idle_gpu"}).value().Weight(), 3 * kHour);
  EXPECT_FALSE(exempt_from({}));
}

}  // namespace
}  // namespace batchsight
