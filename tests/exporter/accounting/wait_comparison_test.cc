#include "exporter/accounting/wait_comparison.h"

#include "exporter/accounting/job_store.h"
#include "exporter/accounting/measures.h"
#include "exporter/ledger/ledger.h"
#include "gmock/gmock.h"

namespace batchsight {
namespace {

// It asked for two hours. The advice is one CPU and 15 minutes.
Needs NeedsOfOneThread(double cpus, Outcome outcome = Outcome::kCompleted) {
  return NeedsOf({.outcome = outcome,
                  .resources = {.cpus = cpus, .nodes = 1},
                  .cpu_seconds = 600,
                  .start_time = 1000,
                  .end_time = 1600,
                  .time_limit_seconds = 7200});
}

// They waited `step`, twice that, and so on.
void AddWaits(std::vector<PastWait>& waits, JobSize size, uint32_t count, double step,
              uint32_t users = 3) {
  for (uint32_t i = 1; i <= count; ++i) waits.push_back({size, i * step, i % users});
}

TEST(WaitComparison, GivesTheMedianOfEachSize) {
  std::vector<PastWait> waits;
  AddWaits(waits, {.cpus = 10, .time_limit_seconds = 7200}, 10, 1200);
  AddWaits(waits, {.cpus = 1, .time_limit_seconds = 1800}, 11, 21);
  AddWaits(waits, {.cpus = 16, .time_limit_seconds = 7200}, 50, 9000);
  AddWaits(waits, {.cpus = 1, .time_limit_seconds = 7200}, 50, 9000);
  AddWaits(waits, {.cpus = 1, .gpus = 1, .time_limit_seconds = 900}, 50, 9000);
  const WaitComparison both = CompareWaits(NeedsOfOneThread(8), waits).value();
  EXPECT_EQ(both.asked.jobs, 10);
  EXPECT_EQ(both.asked.median_seconds, 6600);
  EXPECT_EQ(both.needed.jobs, 11);
  EXPECT_EQ(both.needed.median_seconds, 120);  // 126, to the minute.
  EXPECT_EQ(both.needed.size.time_limit_seconds, 900);
  EXPECT_FALSE(CompareWaits(NeedsOfOneThread(8, Outcome::kTimeout), waits));
}

TEST(WaitComparison, NeedsTenJobsOfThreeUsersOnEachSide) {
  const auto compare = [](uint32_t jobs, uint32_t users) {
    std::vector<PastWait> waits;
    AddWaits(waits, {.cpus = 8}, 20, 600);
    AddWaits(waits, {.cpus = 1}, jobs, 60, users);
    return CompareWaits(NeedsOfOneThread(8), waits);
  };
  EXPECT_FALSE(compare(9, 3));
  EXPECT_FALSE(compare(100, 2));
  // None has such a time limit, so the CPUs alone are compared.
  EXPECT_EQ(compare(10, 3).value().needed.size.time_limit_seconds, Amount());
}

TEST(WaitComparison, NeverComparesASizeWithItself) {
  std::vector<PastWait> waits;
  AddWaits(waits, {.cpus = 1, .time_limit_seconds = 7200}, 50, 60);
  EXPECT_FALSE(CompareWaits(NeedsOfOneThread(1), waits));
}

constexpr double kEndOfWaits = 100 * kDay;

TEST(RecentWaits, CountFromEligibilityAndAnArrayOnce) {
  const FixedClock clock(absl::FromUnixSeconds(static_cast<int64_t>(kEndOfWaits)));
  Ledger ledger({}, clock);
  std::vector<double> seconds;
  const absl::Status status = ledger.Transact([&](Transaction& transaction) {
    const auto store = [&](const char* id, const char* array, Instant eligible, Instant start,
                           double end = kEndOfWaits) {
      const FinishedJob job{.id = id,
                            .array_id = array,
                            .owner = {.queue = "q", .user = "alice"},
                            .submit_time = 1000,
                            .eligible_time = eligible,
                            .start_time = start,
                            .end_time = end};
      StoreFinished(transaction, job, transaction.owners.IdOf(job.owner));
    };
    store("1", "", {}, 1100);
    store("2", "", 5000, 5020);
    store("3_1", "3", {}, 1003);
    store("3_2", "3", {}, 9000);
    store("4", "", {}, {});
    store("5", "", {}, 1007, kEndOfWaits - 31 * kDay);
    const WaitsByQueue waits = RecentWaits(transaction);
    for (const PastWait& wait : waits.at("q")) seconds.push_back(wait.seconds);
  });
  ASSERT_TRUE(status.ok());
  EXPECT_THAT(seconds, ::testing::UnorderedElementsAre(100, 20, 3));
}

}  // namespace
}  // namespace batchsight
