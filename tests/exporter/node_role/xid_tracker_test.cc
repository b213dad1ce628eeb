#include "exporter/node_role/xid_tracker.h"

#include "gmock/gmock.h"

namespace batchsight {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

constexpr const char* kFirstCard = "0000:17:00.0";
constexpr const char* kSecondCard = "0000:31:00.0";

class XidTrackerTest : public ::testing::Test {
 protected:
  // Each job holds the second card, and has one process whose id is the job's.
  void Poll(const std::vector<int>& ids) {
    std::vector<JobOnNode> jobs;
    jobs.reserve(ids.size());
    for (const int id : ids)
      jobs.push_back({.id = std::to_string(id), .pids = {id}, .gpu_minors = {1}});
    Snapshot snapshot = Snapshot::Of(std::move(jobs));
    snapshot.Merge(Snapshot::Of(std::vector<Gpu>{
        {.index = "0", .uuid = "GPU-a", .pci_address = kFirstCard, .device_number = 0},
        {.index = "1", .uuid = "GPU-b", .pci_address = kSecondCard, .device_number = 1}}));
    tracker_.NoteNode(snapshot);
  }

  // Each as "GPU XID JOB".
  std::vector<std::string> Recent(double now = 1000) {
    std::vector<std::string> found;
    for (const XidErrors& row : tracker_.Report(now)) {
      for (const auto& latest : row.recent)
        found.push_back(row.gpu + " " + row.xid + " " + latest.job_id);
    }
    return found;
  }

  Amount CountOf(std::string_view gpu, std::string_view xid, double now = 1000) {
    for (const XidErrors& row : tracker_.Report(now)) {
      if (row.gpu == gpu && row.xid == xid) return row.count;
    }
    return std::nullopt;
  }

  XidTracker tracker_{{kFirstCard, kSecondCard}};
};

TEST_F(XidTrackerTest, AnErrorBelongsToTheJobThatItEndedForAnHour) {
  Poll({7});
  EXPECT_EQ(CountOf("1", "48"), 0);
  Poll({});
  tracker_.Count({0, kSecondCard, 48}, 1000);
  tracker_.Count({0, kSecondCard, 48}, 1000);
  Poll({8});
  EXPECT_THAT(Recent(4600), ElementsAre("1 48 7"));
  EXPECT_THAT(Recent(4601), IsEmpty());
  EXPECT_EQ(CountOf("1", "48", 4601), 2);
}

TEST_F(XidTrackerTest, AJobThatEndedEarlierOrHoldsAnotherCardIsNotNamed) {
  Poll({7});
  Poll({8});
  Poll({8});
  tracker_.Count({0, kFirstCard, 79}, 1000);
  tracker_.Count({0, kSecondCard, 79}, 1000);
  EXPECT_THAT(Recent(), ElementsAre("0 79 ", "1 79 8"));
}

TEST_F(XidTrackerTest, OnASharedCardAProgramsErrorIsItsOwnAndTheCardsIsEveryonesError) {
  Poll({7, 8});
  tracker_.Count({0, kSecondCard, 31, 8}, 1000);
  tracker_.Count({0, kSecondCard, 79, 8}, 1000);
  EXPECT_THAT(Recent(), ElementsAre("1 31 8", "1 79 7", "1 79 8"));
  EXPECT_EQ(CountOf("1", "79"), 1);
}

TEST_F(XidTrackerTest, AnErrorFromBeforeTheStartIsShownButNotCounted) {
  Poll({7});
  tracker_.Recall({0, kSecondCard, 79}, 900);
  EXPECT_THAT(Recent(), ElementsAre("1 79 "));
  EXPECT_EQ(CountOf("1", "79"), 0);
}

TEST_F(XidTrackerTest, ManyFaultyJobsDoNotPushOutAFaultOfTheCard) {
  tracker_.Count({0, kFirstCard, 48}, 1000);
  for (int id = 1; id <= 100; ++id) {
    Poll({id});
    tracker_.Count({0, kSecondCard, 13, id}, 1000);
  }
  EXPECT_EQ(Recent().size(), 64U);
  EXPECT_EQ(Recent().front(), "0 48 ");
  EXPECT_EQ(Recent().back(), "1 13 100");
}

TEST_F(XidTrackerTest, TheToolsNumbersComeAheadOfTheOrderOnTheBus) {
  tracker_.NoteNode(
      Snapshot::Of(std::vector<Gpu>{{.index = "0", .uuid = "GPU-b", .pci_address = kSecondCard}}));
  tracker_.Count({0, kSecondCard, 79}, 1000);
  tracker_.Count({0, kFirstCard, 62}, 1000);
  EXPECT_THAT(Recent(), ElementsAre("0 79 ", "0000:17:00.0 62 "));
}

}  // namespace
}  // namespace batchsight
