#include "exporter/polling/source_board.h"

#include "exporter/polling/cluster_name.h"
#include "gtest/gtest.h"
#include "scrapers/model/job.h"

namespace batchsight {
namespace {

const absl::Status kDown = absl::UnavailableError("down");

class SourceBoardTest : public ::testing::Test {
 protected:
  const std::vector<Job>* Jobs() {
    state_ = board_.Current();
    return state_.snapshot.Find<Job>();
  }
  SourceHealth JobsHealth() { return board_.Current().health.front(); }
  void Poll(absl::StatusOr<Parsed<Job>> reply) {
    reply_ = std::move(reply);
    board_.Poll(0).IgnoreError();
  }

  const Parsed<Job> two_jobs_{.records = {Job(), Job()}};
  absl::StatusOr<Parsed<Job>> reply_;
  double seconds_ = 0;
  FixedClock clock_{absl::FromUnixSeconds(1000)};  // Assign to it to step the wall clock.
  SourceBoard board_{{MakeSource("jobs", 1, [this] { return reply_; })},
                     PollOptions{.interval = 30},
                     clock_,
                     [this] { return seconds_; }};
  SourceBoard::State state_;
};

TEST_F(SourceBoardTest, KeepsDataForTenIntervalsOfFailureThenWithdrawsIt) {
  EXPECT_EQ(Jobs(), nullptr);
  Poll(two_jobs_);
  seconds_ = 300;
  Poll(kDown);
  ASSERT_NE(Jobs(), nullptr);
  EXPECT_EQ(Jobs()->size(), 2U);
  EXPECT_FALSE(JobsHealth().up);
  const int64_t version = state_.version;

  seconds_ = 301;
  EXPECT_EQ(Jobs(), nullptr);
  EXPECT_NE(state_.version, version);
  EXPECT_EQ(JobsHealth().last_success, 1000);
}

TEST_F(SourceBoardTest, APollThatNeverReturnsTakesTheSourceDown) {
  Poll(two_jobs_);
  seconds_ = 3600;
  EXPECT_EQ(Jobs(), nullptr);
  EXPECT_FALSE(JobsHealth().up);
}

TEST_F(SourceBoardTest, BacksOffToFourIntervalsUntilASuccess) {
  for (const double delay : {30, 60, 120, 120}) {
    Poll(kDown);
    EXPECT_EQ(board_.Delay(0), delay);
  }
  Poll(two_jobs_);
  EXPECT_EQ(board_.Delay(0), 30);
}

TEST_F(SourceBoardTest, CountsBadRecordsButFailsIfAllAreBad) {
  Poll(Parsed<Job>{.records = {Job()}, .skipped = 3});
  EXPECT_TRUE(JobsHealth().up);
  EXPECT_EQ(JobsHealth().records_skipped, 3);
  Poll(Parsed<Job>{.skipped = 4});
  EXPECT_FALSE(JobsHealth().up);
  EXPECT_EQ(Jobs()->size(), 1U);
}

TEST_F(SourceBoardTest, OnlyASourceThatNeverWorkedIsAbsent) {
  Poll(absl::UnimplementedError("no accounting"));
  EXPECT_TRUE(JobsHealth().absent);
  Poll(two_jobs_);
  Poll(absl::UnimplementedError("no accounting"));
  EXPECT_FALSE(JobsHealth().absent);
}

TEST_F(SourceBoardTest, AClockStepNeitherAgesDataNorKeepsItAlive) {
  Poll(two_jobs_);
  clock_ = FixedClock(absl::FromUnixSeconds(1000) + absl::Hours(24));
  seconds_ = 30;
  Poll(kDown);
  EXPECT_NE(Jobs(), nullptr);
  EXPECT_EQ(board_.Delay(0), 30);

  Poll(two_jobs_);
  EXPECT_EQ(JobsHealth().last_success, 87400);
  clock_ = FixedClock(absl::FromUnixSeconds(500));
  seconds_ = 331;
  Poll(kDown);
  EXPECT_EQ(Jobs(), nullptr);

  Poll(two_jobs_);
  EXPECT_NE(Jobs(), nullptr);
  EXPECT_EQ(JobsHealth().last_success, 500);
}

TEST_F(SourceBoardTest, AClockStepDuringAPollIsNotInItsDuration) {
  const auto poll = [this]() -> absl::StatusOr<Parsed<Job>> {
    clock_ = FixedClock(absl::FromUnixSeconds(400));
    seconds_ += 2;
    return two_jobs_;
  };
  SourceBoard board({MakeSource("jobs", 1, poll)}, {}, clock_, [this] { return seconds_; });
  ASSERT_TRUE(board.Poll(0).ok());
  EXPECT_EQ(board.Current().health.front().duration_seconds, 2);
}

TEST_F(SourceBoardTest, DaylightSavingMovesNoTimestamp) {
  absl::TimeZone berlin;
  ASSERT_TRUE(absl::LoadTimeZone("Europe/Berlin", &berlin));
  for (const int64_t change : {1774746000, 1792890000}) {  // 29 March and 25 October 2026.
    const absl::Time before = absl::FromUnixSeconds(change - 15);
    const absl::Time after = absl::FromUnixSeconds(change + 15);
    ASSERT_NE(berlin.At(before).offset, berlin.At(after).offset);
    clock_ = FixedClock(before, berlin);
    Poll(two_jobs_);
    clock_ = FixedClock(after, berlin);
    seconds_ += 30;
    EXPECT_NE(Jobs(), nullptr);
    EXPECT_EQ(JobsHealth().last_success, change - 15);
    Poll(two_jobs_);
    EXPECT_EQ(JobsHealth().last_success, change + 15);
  }
}

TEST_F(SourceBoardTest, HidesMessagesOldAndNewWhenAsked) {
  Poll(absl::UnavailableError("no quota for alice"));
  board_.Reconfigure(/*hide_messages=*/true);
  EXPECT_TRUE(JobsHealth().last_error.starts_with("details are hidden"));
  Poll(Parsed<Job>{.records = {Job()}, .skipped = 1, .warning = "alice's job"});
  EXPECT_TRUE(JobsHealth().warning.starts_with("details are hidden"));
}

struct NamedScheduler final : Scheduler {
  std::vector<Source> Sources() override {
    return {MakeSource("jobs", 1, [this] { return reply; })};
  }
  absl::StatusOr<std::string> ClusterName() override { return name; }
  std::vector<Finding> Check() override { return {}; }

  absl::StatusOr<Parsed<Job>> reply = kDown;
  absl::StatusOr<std::string> name = kDown;
};

TEST(ClusterName, WaitsOutAnOutageAndThenNeverChanges) {
  NamedScheduler scheduler;
  ClusterName name(scheduler, "", "slurm");
  const Source source = name.SettledBy(scheduler.Sources()).front();
  EXPECT_FALSE(source.poll().ok());
  EXPECT_EQ(name.Get(), "");
  scheduler.reply = Parsed<Job>();
  for (const char* told : {"lab", "renamed"}) {
    scheduler.name = told;
    EXPECT_TRUE(source.poll().ok());
    EXPECT_EQ(name.Get(), "lab");
  }
}

TEST(ClusterName, UsesTheLastResortOnlyOnceTheSchedulerAnswers) {
  NamedScheduler scheduler;
  scheduler.reply = Parsed<Job>();
  ClusterName name(scheduler, "", "slurm");
  EXPECT_TRUE(name.SettledBy(scheduler.Sources()).front().poll().ok());
  EXPECT_EQ(name.Get(), "slurm");
}

}  // namespace
}  // namespace batchsight
