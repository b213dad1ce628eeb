#include "exporter/tracking/blocking_waste.h"

#include <random>

#include "tests/exporter/tracking/evidence_rig.h"

namespace batchsight {
namespace {

Node FullNode(std::string name, std::vector<std::string> queues = {"batch"}, double free_cpus = 0) {
  return {.name = std::move(name),
          .state = NodeState::kUp,
          .queues = std::move(queues),
          .cpus = 8,
          .cpus_allocated = 8 - free_cpus,
          .gpus = {{.total = 2, .allocated = 2}}};
}

Job Pending(Resources asked, int64_t tasks = 1, ReasonClass reason = ReasonClass::kResources,
            std::string queue = "batch") {
  return {.id = "9",
          .tasks = tasks,
          .owner = Owner{.queue = std::move(queue)},
          .state = JobState::kPending,
          .reason_class = reason,
          .resources = asked,
          .submit_time = 1};
}

class Blocking : public ::testing::Test {
 public:
  // Of a job on n1 that leaves 6 CPUs and both GPUs unused.
  BlockingWaste With(const std::vector<Job>& jobs) {
    NodeReports reports;
    reports.Note(nodes_, 100);
    return FindBlockingWaste(unused_, jobs, reports, 100).front();
  }

  std::vector<std::string> first_ = {"n1"};
  std::vector<std::string> second_ = {"n2"};
  std::vector<Node> nodes_ = {FullNode("n1")};
  std::vector<UnusedResources> unused_ = {{first_, 6, 2}};
};

TEST_F(Blocking, IsWhatWholeWaitingJobsCouldUse) {
  EXPECT_EQ(With({}).cpus, 0);
  EXPECT_EQ(With({Pending({2})}).cpus, 2);
  EXPECT_EQ(With({Pending({2})}).gpus, 0);
  EXPECT_EQ(With({Pending({4}, 100)}).cpus, 4);
  EXPECT_EQ(With({Pending({4}, 100)}).waiting_jobs, 100);
  EXPECT_EQ(With({Pending({4}, 100), Pending({1}, 5, ReasonClass::kPriority)}).cpus, 5);
  EXPECT_EQ(With({Pending({7})}).cpus, 0);
  EXPECT_EQ(With({Pending({7})}).waiting_jobs, 0);
  const BlockingWaste gpu_jobs = With({Pending({1, 1}, 3)});
  EXPECT_EQ(std::pair(gpu_jobs.cpus, gpu_jobs.gpus), std::pair(2.0, 2.0));
}

TEST_F(Blocking, CountsAJobThatWaitsInSeveralQueues) {
  Job job = Pending({2}, 1, ReasonClass::kResources, "other");
  EXPECT_EQ(With({job}).cpus, 0);
  job.queues = "other,batch";
  EXPECT_EQ(With({job}).cpus, 2);
}

TEST_F(Blocking, LeavesOutJobsThatCouldNotStartThere) {
  for (const ReasonClass reason :
       {ReasonClass::kHeld, ReasonClass::kLimit, ReasonClass::kDependency, ReasonClass::kLicense})
    EXPECT_EQ(With({Pending({2}, 1, reason)}).cpus, 0);
  EXPECT_EQ(With({Pending({2}, 1, ReasonClass::kResources, "other")}).cpus, 0);
  Job deferred = Pending({2});
  deferred.eligible_time = 200;
  EXPECT_EQ(With({deferred}).cpus, 0);
  nodes_[0].state = NodeState::kDraining;
  EXPECT_EQ(With({Pending({2})}).cpus, 0);
}

TEST_F(Blocking, CountsOnlyWhatIsNeededBeyondTheFreeCpus) {
  nodes_ = {FullNode("n1", {"batch"}, 2), FullNode("n2", {"batch"}, 4)};
  EXPECT_EQ(With({Pending({4})}).cpus, 0);
  EXPECT_EQ(With({Pending({4}, 2)}).cpus, 2);
  EXPECT_EQ(With({Pending({8})}).cpus, 6);
}

TEST_F(Blocking, AJobOnSeveralNodesNeedsRoomOnEach) {
  nodes_.push_back(FullNode("n2"));
  EXPECT_EQ(With({Pending({4, 0, {}, 2})}).cpus, 0);
  unused_.push_back({second_, 2, 0});
  EXPECT_EQ(With({Pending({4, 0, {}, 2}, 5)}).cpus, 2);
}

TEST_F(Blocking, JobsOnOneNodeShareItByWhatTheyLeaveUnused) {
  unused_.push_back({first_, 2, 0});
  EXPECT_EQ(With({Pending({4})}).cpus, 3);
}

TEST(BlockingProperty, IsNeverAboveWhatIsUnusedOrWhatIsWaitedFor) {
  double all_found = 0;
  for (unsigned seed = 0; seed < 300; ++seed) {
    std::mt19937 random(seed);
    const auto up_to = [&](unsigned most) { return static_cast<double>(random() % (most + 1)); };
    const std::vector<std::string> names = {"a", "b", "c", "d", "e"};
    std::vector<Node> nodes;
    nodes.reserve(names.size());
    for (const std::string& name : names)
      nodes.push_back(FullNode(name, {"all", name < "c" ? "one" : "two"}, up_to(3)));
    std::vector<UnusedResources> unused;
    std::vector<Job> jobs;
    double cpus_wanted = 0;
    double gpus_wanted = 0;
    for (int i = 0; i < 4; ++i) {
      unused.push_back(
          {std::span(names).subspan(random() % 3, 1 + random() % 3), up_to(5), up_to(2)});
      const Job& job = jobs.emplace_back(
          Pending({1 + up_to(9), up_to(3) == 0 ? 1 : 0, {}, 1 + up_to(1)},
                  static_cast<int64_t>(1 + up_to(2)), kReasonClasses.at(random() % 3),
                  std::array{"all", "one", "two"}.at(random() % 3)));
      if (job.reason_class == ReasonClass::kLimit) continue;
      cpus_wanted += *job.resources.cpus * static_cast<double>(job.tasks);
      gpus_wanted += *job.resources.gpus * static_cast<double>(job.tasks);
    }
    NodeReports reports;
    reports.Note(nodes, 100);
    const std::vector<BlockingWaste> found = FindBlockingWaste(unused, jobs, reports, 100);
    for (size_t i = 0; i < found.size(); ++i) {
      ASSERT_TRUE(found[i].cpus >= 0 && found[i].cpus <= unused[i].cpus + 1e-9) << seed;
      ASSERT_TRUE(found[i].gpus >= 0 && found[i].gpus <= unused[i].gpus + 1e-9) << seed;
      ASSERT_GE(cpus_wanted -= found[i].cpus, -1e-9) << seed;
      ASSERT_GE(gpus_wanted -= found[i].gpus, -1e-9) << seed;
      all_found += found[i].cpus;
    }
  }
  EXPECT_GT(all_found, 300);
}

using BlockingOverTime = testing::EvidenceTest;

TEST_F(BlockingOverTime, AccruesOnlyWhileAJobWaitsAndTheOtherSleeps) {
  listed_nodes_ = {
      {.name = "n1", .state = NodeState::kUp, .queues = {"batch"}, .cpus = 4, .cpus_allocated = 4}};
  Pass(5);
  EXPECT_EQ(Summary().use.blocking_cpu_seconds, 0);
  waiting_ = {Pending({3})};
  Pass(60);
  EXPECT_EQ(Summary().use.blocking_cpu_seconds, 3 * 3600);
  EXPECT_EQ(listing_.idle.at("1").waiting_jobs, 1);
  EXPECT_EQ(listing_.idle.at("1").cpus_since, testing::kStarted);
  first().job_cpus = 4;
  Pass(4);
  const Amount so_far = Summary().use.blocking_cpu_seconds;
  Pass(10);
  EXPECT_EQ(Summary().use.blocking_cpu_seconds, so_far);
}

TEST_F(BlockingOverTime, IsUnknownForAJobThatNothingMeasures) {
  has_prometheus_ = false;
  listed_nodes_ = {FullNode("n1")};
  waiting_ = {Pending({1})};
  Pass(10);
  EXPECT_FALSE(listing_.jobs.at(0).usage.blocking_cpu_seconds);
}

}  // namespace
}  // namespace batchsight
