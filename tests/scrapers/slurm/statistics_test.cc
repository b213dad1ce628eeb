// sshare and sdiag.

#include <limits>

#include "gtest/gtest.h"
#include "scrapers/slurm/sdiag.h"
#include "scrapers/slurm/sshare.h"
#include "tests/scrapers/slurm/replies.h"

namespace batchsight::slurm {
namespace {

Names Tree(const std::vector<Share>& shares) {
  Names tree;
  for (const Share& share : shares) {
    tree.push_back(std::to_string(share.depth) + " " + share.parent + ">" + share.account + ":" +
                   share.user + (share.queue.empty() ? "" : "@") + share.queue);
  }
  return tree;
}

TEST(SlurmSshare, ReadsTheTree) {
  const std::vector<Share> shares = Clean(ParseSshare(Capture("sshare")));
  ASSERT_EQ(Tree(shares), (Names{"0 >root:", "1 root>root:root", "1 root>arts:",
                                 "2 arts>arts:carol", "1 root>biology:", "2 biology>biology:bob",
                                 "1 root>physics:", "2 physics>physics:alice"}));
  EXPECT_EQ(shares[1].level_factor, std::numeric_limits<double>::infinity());
  const Share& physics = shares[6];
  EXPECT_EQ(physics.shares, 10);
  EXPECT_EQ(physics.share_ratio, 0.322581);
  EXPECT_EQ(physics.usage_seconds, 3816);
  EXPECT_EQ(physics.usage_ratio, 0.833410);
  EXPECT_EQ(physics.level_factor, 0.387061);
  EXPECT_EQ(physics.factor, std::nullopt);
  EXPECT_EQ(shares[7].effective_usage_ratio, 1);
  EXPECT_EQ(shares[7].factor, 0.25);
}

TEST(SlurmSshare, ReadsPartitionsAndInheritedShares) {
  const std::vector<Share> shares = Clean(ParseSshare(Capture("sshare-partitions")));
  const Names tree = Tree(shares);
  ASSERT_EQ(tree.size(), 12);
  EXPECT_EQ(tree[3], "2 arts>arts:alice@gpu");
  EXPECT_EQ(tree[4], "2 arts>arts:alice@batch");
  EXPECT_EQ(tree[10], "2 physics>sub:");
  EXPECT_EQ(tree[11], "3 sub>sub:bob");
  EXPECT_EQ(shares[11].shares, std::nullopt);
  EXPECT_EQ(shares[11].share_ratio, shares[8].share_ratio);
}

TEST(SlurmSshare, AFactorNotYetComputedIsUnknown) {
  const Share added = Clean(ParseSshare(Capture("sshare-partitions"))).at(3);
  EXPECT_EQ(added.shares, 1);
  EXPECT_FALSE(added.factor || added.level_factor || added.effective_usage_ratio);
}

TEST(SlurmSshare, AnAccountMayBeCalledInf) {
  const Share share =
      Clean(ParseSshare("LevelFS|FairShare|Account|User|NormShares\ninf|0.5|inf||1\n")).at(0);
  EXPECT_EQ(share.account, "inf");
  EXPECT_EQ(share.factor, 0.5);
  EXPECT_EQ(share.level_factor, std::numeric_limits<double>::infinity());
}

TEST(SlurmSshare, IsAbsentWhereSlurmComputesNoFairShare) {
  const std::string basic = Capture("sshare-basic");
  const std::string without_accounting = basic.substr(0, basic.find('\n') + 1);
  EXPECT_TRUE(absl::IsUnimplemented(ParseSshare(basic).status()));
  EXPECT_TRUE(absl::IsUnimplemented(ParseSshare(without_accounting).status()));
}

TEST(SlurmSshare, SkipsRowsThatDoNotFitOrRepeat) {
  for (const char* row : {"  biology|b|ob|", "  arts|carol|"}) {
    const auto parsed = ParseSshare(Edited(Capture("sshare"), "  biology|bob|", row)).value();
    EXPECT_EQ(parsed.records.size(), 7) << row;
    EXPECT_EQ(parsed.skipped, 1) << row;
  }
}

TEST(SlurmSdiag, ReadsCounts) {
  const SchedulerStats stats = Clean(ParseSdiag(Capture("sdiag"), kUtc)).at(0);
  EXPECT_EQ(stats.reset_time, 1798220343);
  EXPECT_EQ(stats.threads, 3);
  EXPECT_EQ(stats.jobs_submitted, 159);
  EXPECT_EQ(stats.jobs_started, 20);
  EXPECT_EQ(stats.jobs_completed, 5);
  EXPECT_EQ(stats.jobs_cancelled, 1);
  EXPECT_EQ(stats.jobs_failed, 0);
  EXPECT_EQ(stats.jobs_backfilled, 12);
}

TEST(SlurmSdiag, TellsTheTwoQueuesApart) {
  const std::string reply =
      Edited(Capture("sdiag"), "DBD Agent queue size: 0", "DBD Agent queue size: 77");
  const SchedulerStats stats = Clean(ParseSdiag(reply, kUtc)).at(0);
  EXPECT_EQ(stats.agent_queue, 0);
  EXPECT_EQ(stats.accounting_backlog, 77);
}

TEST(SlurmSdiag, TellsTheTwoLoopsApart) {
  const std::vector<CycleStats> cycles = Clean(ParseSdiag(Capture("sdiag"), kUtc)).at(0).cycles;
  ASSERT_EQ(cycles.size(), 2);
  EXPECT_EQ(cycles[0].name, "main");
  EXPECT_EQ(cycles[0].cycles, 12);
  EXPECT_EQ(cycles[0].last_seconds, 50e-6);
  EXPECT_EQ(cycles[0].mean_seconds, 426e-6);
  EXPECT_EQ(cycles[0].max_seconds, 2347e-6);
  EXPECT_EQ(cycles[0].mean_depth, 2);
  EXPECT_FALSE(cycles[0].last_time || cycles[0].last_depth);
  EXPECT_EQ(cycles[1].name, "backfill");
  EXPECT_EQ(cycles[1].cycles, 54);
  EXPECT_EQ(cycles[1].last_seconds, 35e-6);
  EXPECT_EQ(cycles[1].mean_seconds, 406e-6);
  EXPECT_EQ(cycles[1].last_time, 1798220457);
}

TEST(SlurmSdiag, ReadsRpcs) {
  const SchedulerStats stats = Clean(ParseSdiag(Capture("sdiag"), kUtc)).at(0);
  ASSERT_EQ(stats.rpcs_by_type.size(), 25);
  EXPECT_EQ(stats.rpcs_by_type[0].name, "REQUEST_PARTITION_INFO");
  EXPECT_EQ(stats.rpcs_by_type[0].count, 139);
  EXPECT_EQ(stats.rpcs_by_type[0].seconds, 0.081834);
  ASSERT_EQ(stats.rpcs_by_user.size(), 4);
  EXPECT_EQ(stats.rpcs_by_user[1].name, "bob");
  EXPECT_EQ(stats.rpcs_by_user[1].count, 14);
}

TEST(SlurmSdiag, AddsUpUsersOfOneName) {
  const std::string reply =
      Edited(Edited(Capture("sdiag"), "bob   ", "nobody"), "carol ", "nobody");
  const std::vector<RpcStats> users = Clean(ParseSdiag(reply, kUtc)).at(0).rpcs_by_user;
  ASSERT_EQ(users.size(), 3);
  EXPECT_EQ(users[1].count, 14 + 6);
}

TEST(SlurmSdiag, ReadsTheRowsOfLaterReleases) {
  const std::string reply = Edited(Capture("sdiag"), "total_time:81834",
                                   "total_time:81834 queued:0 cycle_last:1 cycle_max:2 dropped:0");
  EXPECT_EQ(Clean(ParseSdiag(reply, kUtc)).at(0).rpcs_by_type.at(0).seconds, 0.081834);
}

}  // namespace
}  // namespace batchsight::slurm
