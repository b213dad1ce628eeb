// From Prometheus's answers to the counters, the ledger and the report.
#include <gmock/gmock.h>

#include <cmath>
#include <string>

#include "exporter/accounting/job_store.h"
#include "exporter/tracking/summary_store.h"
#include "fmt/format.h"
#include "scrapers/text/strings.h"
#include "scrapers/text/values.h"
#include "tests/exporter/pipeline/ledger_rig.h"

namespace batchsight {
namespace {

using testing::kRigStart;

// Each job has a node of its own. It keeps 3 of its 4 CPUs busy, and one of its two GPUs by half.
struct MadeUpPrometheus final : HttpClient {
  absl::StatusOr<HttpReply> Get(const HttpRequest& request) override {
    ++queries;
    if (!failure.ok()) return failure;
    std::string_view rest = request.path;
    rest.remove_prefix(rest.find("time=") + 5);
    const double time = ParseNumber(TakeUntil(rest, '&')).value();
    std::string rows;
    for (const FinishedJob& job : jobs) {
      if (time <= job.start_time || time >= job.end_time + 60) continue;
      const auto add = [&](std::string_view query, std::string_view labels, double value) {
        if (!Contains(rest, query)) return;
        rows += fmt::format(R"({}{{"metric":{{"node":"n{}"{}}},"value":[{},"{}"]}})",
                            rows.empty() ? "" : ",", job.id, labels, time, value);
      };
      const std::string own = fmt::format(R"(,"job_id":"{}")", job.id);
      add("read_at", R"(,"figure":"read_at")", time);
      add("node_memory_used_bytes", own, time >= job.end_time ? 3 * kGibibyte : kGibibyte);
      if (time >= job.end_time) continue;
      add("read_at", own, cpus * (time - *job.start_time));
      add("timestamp%28hpc_gpu", "", time);
      for (const char* query : {"avg_over_time%28hpc_gpu_util", "max_over_time%28hpc_gpu_util"}) {
        add(query, R"(,"gpu":"0")", gpu);
        add(query, R"(,"gpu":"1")", 0);
      }
    }
    return HttpReply{200, R"({"data":{"resultType":"vector","result":[)" + rows + "]}}"};
  }

  std::vector<FinishedJob> jobs;
  double cpus = 3;
  double gpu = 0.5;
  absl::Status failure;
  int queries = 0;
};

class NodeEvidenceTest : public ::testing::Test {
 public:
  NodeEvidenceTest() {
    rig_.prometheus = &prometheus_;
    rig_.config.cluster = "lab";
    rig_.config.accounting.history = kHour;
  }

  void Submit(int id, double start, double seconds) {
    prometheus_.jobs.push_back({.id = std::to_string(id),
                                .owner = {.queue = "q", .user = "alice"},
                                .outcome = Outcome::kCompleted,
                                .resources = {4, 2, 8 * kGibibyte, 1},
                                .cpu_seconds = prometheus_.cpus * seconds,
                                .peak_memory_bytes = 700 * kMebibyte,
                                .nodes = {fmt::format("n{}", id)},
                                .submit_time = kRigStart + start,
                                .start_time = kRigStart + start,
                                .end_time = kRigStart + start + seconds});
  }

  // Like Slurm's, the listing has no CPU time.
  std::vector<Job> Running() const {
    const double now = rig_.clock.time;
    std::vector<Job> running;
    for (const FinishedJob& job : prometheus_.jobs) {
      if (now < job.start_time || now >= job.end_time) continue;
      running.push_back({.id = job.id,
                         .owner = job.owner,
                         .state = JobState::kRunning,
                         .resources = job.resources,
                         .nodes = job.nodes,
                         .submit_time = job.submit_time,
                         .start_time = job.start_time,
                         .run_seconds = now - *job.start_time});
    }
    return running;
  }

  // The evidence comes after the listing and the record, as it does when it is polled less often.
  void PassMinute() {
    rig_.clock.time += 60;
    rig_.scheduler.database = prometheus_.jobs;
    std::erase_if(rig_.scheduler.database,
                  [&](const FinishedJob& job) { return job.end_time > rig_.clock.time; });
    rig_.List(Running());
    ASSERT_TRUE(rig_.Poll().ok());
    rig_.Poll("prometheus").IgnoreError();
  }

  std::vector<std::string> VerdictsAtStart() {
    rig_.Restart();
    EXPECT_TRUE(rig_.Poll("prometheus").ok());
    rig_.scheduler.jobs = Running();
    return rig_.Poll("jobs")->part.jobs->jobs.at(0).exceptions;
  }

  MadeUpPrometheus prometheus_;
  testing::LedgerRig rig_;
};

TEST_F(NodeEvidenceTest, CpuTimeAndWasteRiseSteadilyAndEndAsAccountingAndTheReportSay) {
  // Five run at any time.
  for (int id = 0; id < 12; ++id) Submit(id, 600 * id + 10, 3000);
  double used = 0;
  double wasted = 0;
  for (int minute = 1; minute <= 170; ++minute) {
    PassMinute();
    if (minute == 80) rig_.Restart();
    if (minute == 80) continue;
    const double more_used = rig_.Shown(kUsageCounters, kCpuUsed) - used;
    const double more_wasted = rig_.Shown(kWasteCounters) - wasted;
    used += more_used;
    wasted += more_wasted;
    if (minute < 45 || minute > 115 || std::abs(minute - 81) <= 1) continue;
    ASSERT_NEAR(more_used / 60, 15, 3.1) << minute;
    ASSERT_NEAR(more_wasted / 60, 5, 1.1) << minute;
    const Usage so_far = rig_.ReportOf().total.usage;
    ASSERT_NEAR(*so_far[kCpuUsed], used, 1e-6);
    ASSERT_NEAR(*so_far[kCpuWasted], wasted, 1e-6);
    ASSERT_NEAR(*so_far[kCpuUsed] / *so_far[kCpuMeasured], 0.75, 1e-9);
  }
  const Usage total = rig_.ReportOf().total.usage;
  EXPECT_EQ(used, 12 * 3 * 3000);
  EXPECT_EQ(wasted, 12 * 3000);
  EXPECT_NEAR(*total[kCpuWasted], wasted, 1e-6);
  EXPECT_NEAR(rig_.Shown(kWasteCounters, 2), 12 * 1.5 * 3000, 1);
  EXPECT_NEAR(*total[kGpuWasted], 12 * 1.5 * 3000, 1);
}

TEST_F(NodeEvidenceTest, APeakInTheLastMinuteCorrectsTheRecordAndOutlastsPrometheus) {
  Submit(1, 10, 1000);
  for (int minute = 0; minute < 20; ++minute) PassMinute();
  prometheus_.failure = absl::UnavailableError("gone");
  rig_.Restart();
  rig_.Read([](const ReadTransaction& transaction) {
    const FinishedJob record = WithId(transaction, "1").at(0).job;
    EXPECT_EQ(record.peak_memory_bytes, 700 * kMebibyte);
    EXPECT_EQ(PeakMemory(record), 3 * kGibibyte);
    EXPECT_EQ(GpuUtilization(record.measured), 0.25);
    EXPECT_EQ(FindSummary(transaction, record).value().gpus.size(), 2U);
  });
  EXPECT_NEAR(*rig_.ReportOf().total.finished[kMeasuredMemoryUsed], 3 * kGibibyte * 1000, 1);
}

TEST_F(NodeEvidenceTest, AnExporterThatStartsWithNothingJudgesByPrometheussPast) {
  prometheus_.cpus = prometheus_.gpu = 0;
  rig_.config.accounting.storage_path.clear();
  Submit(1, 0, kDay);
  rig_.clock.time += 3500;
  EXPECT_THAT(VerdictsAtStart(), ::testing::IsEmpty());
  for (const double later : {200, 600, 20'000}) {
    rig_.clock.time += later;
    EXPECT_THAT(VerdictsAtStart(), ::testing::ElementsAre(kIdle, kIdleGpu)) << later;
  }
}

TEST_F(NodeEvidenceTest, TimeThatIsReadAgainAfterARestartCountsOnce) {
  Submit(1, 0, kDay);
  for (int minute = 0; minute < 70; ++minute) PassMinute();
  rig_.clock.time += 200;
  VerdictsAtStart();
  EXPECT_NEAR(*rig_.pipeline->SummaryOf("1").value().use.gpu_seconds, 2 * (70 * 60 + 200), 1);
}

TEST_F(NodeEvidenceTest, TheNumberOfQueriesDoesNotGrowWithTheJobs) {
  const auto queries_a_minute = [&] {
    PassMinute();
    prometheus_.queries = 0;
    PassMinute();
    return prometheus_.queries;
  };
  Submit(0, 0, kDay);
  EXPECT_EQ(queries_a_minute(), 12);
  for (int id = 1; id < 300; ++id) Submit(id, 0, kDay);
  EXPECT_EQ(queries_a_minute(), 12);
}

TEST(SlurmsOwnEnergy, CountsOnlyForAJobThatHadItsNodesToItself) {
  testing::LedgerRig rig;
  rig.scheduler.nodes = {{.name = "n1", .cpus = 8}, {.name = "n2", .cpus = 8}};
  const auto end = [&](const char* id, const char* node, double cpus, double joules) {
    rig.scheduler.database.push_back({.id = id,
                                      .owner = {.queue = "q", .user = "alice"},
                                      .outcome = Outcome::kCompleted,
                                      .resources = {.cpus = cpus, .nodes = 1},
                                      .energy_joules = joules,
                                      .shares_energy = true,
                                      .nodes = {node},
                                      .start_time = kRigStart - 700,
                                      .end_time = kRigStart - 600});
  };
  end("1", "n1", 8, 30'000);
  end("2", "n2", 4, 20'000);
  end("3", "n2", 4, 20'000);
  ASSERT_TRUE(rig.Poll("nodes").ok());
  rig.PollFor(600);
  const Usage usage = rig.ReportOf().total.usage;
  EXPECT_EQ(usage[kEnergy], 30'000);
  EXPECT_EQ(usage[kEnergyMetered], 800);
  EXPECT_EQ(usage[kCpuAllocated], 1600);

  // As the migration to format 3 leaves them.
  rig.pipeline.reset();
  Database(rig.config.accounting.storage_path + "/ledger.db", Database::Access::kWrite)
      .RunScript(
          "UPDATE finished_jobs SET shares_energy = 1;"
          "INSERT INTO facts VALUES ('has_migrated_energy', 1)");
  EXPECT_EQ(rig.ReportOf().total.usage[kEnergy], std::nullopt);
  rig.scheduler.database.clear();
  end("4", "n2", 4, 20'000);
  rig.scheduler.database.back().end_time = rig.clock.time;
  ASSERT_TRUE(rig.Poll("nodes").ok());
  rig.PollFor(600);
  EXPECT_EQ(rig.ReportOf().total.usage[kEnergy], 30'000);
}

TEST(AResizedJob, HasItsEnergyCountedOnce) {
  testing::LedgerRig rig;
  rig.scheduler.nodes = {{.name = "n1", .state = NodeState::kUp, .cpus = 8, .power_watts = 800}};
  Job job{.id = "1",
          .owner = Owner{.queue = "q", .user = "alice"},
          .state = JobState::kRunning,
          .resources = {.cpus = 4, .nodes = 1},
          .nodes = {"n1"},
          .submit_time = kRigStart,
          .start_time = kRigStart};
  const auto pass = [&](int minutes, const std::vector<Job>& jobs) {
    for (int minute = 0; minute < minutes; ++minute) {
      ASSERT_TRUE(rig.Poll("nodes").ok());
      rig.List(jobs);
      rig.PollFor(60, 60);
    }
  };
  const auto end = [&](Outcome outcome, double start) {
    rig.scheduler.database.push_back({.id = "1",
                                      .owner = *job.owner,
                                      .outcome = outcome,
                                      .resources = job.resources,
                                      .nodes = job.nodes,
                                      .submit_time = start,
                                      .start_time = start,
                                      .end_time = rig.clock.time - 30});
  };
  pass(60, {job});
  end(Outcome::kRequeued, kRigStart);
  job.resources.cpus = 2;
  pass(60, {job});
  constexpr double kJoules = (400 + 200) * kHour;
  EXPECT_NEAR(rig.ReportOf().total.usage[kEnergy].value(), kJoules, kJoules / 30);
  end(Outcome::kCompleted, kRigStart + kHour - 30);
  pass(10, {});
  EXPECT_NEAR(rig.ReportOf().total.usage[kEnergy].value(), kJoules, kJoules / 30);
}

TEST_F(NodeEvidenceTest, TheRetentionTakesSummariesWithTheirRecords) {
  rig_.config.accounting.retention = 600;
  for (int id = 0; id < 6; ++id) Submit(id, 600 * id + 10, 500);
  for (int minute = 0; minute < 65; ++minute) PassMinute();
  rig_.Read([](const ReadTransaction& transaction) {
    EXPECT_THAT(transaction.database.QueryNumber("SELECT count(*) FROM job_summaries").value(),
                ::testing::AllOf(::testing::Ge(2), ::testing::Le(3)));
  });
}

}  // namespace
}  // namespace batchsight
