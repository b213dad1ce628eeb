// Inputs written for these tests, in the forms of public_samples_test.cc. They run without it.

#include <map>

#include "gtest/gtest.h"
#include "scrapers/slurm/gpu_pools.h"
#include "scrapers/slurm/job_state.h"
#include "scrapers/slurm/licenses.h"
#include "scrapers/slurm/node_state.h"
#include "scrapers/slurm/nodes.h"
#include "scrapers/slurm/partitions.h"
#include "scrapers/slurm/reservations.h"
#include "scrapers/slurm/sacct.h"
#include "scrapers/slurm/sdiag.h"
#include "scrapers/slurm/sshare.h"
#include "scrapers/text/strings.h"
#include "tests/scrapers/slurm/replies.h"

namespace batchsight::slurm {
namespace {

TEST(SlurmWrittenSamples, DynamicAndDeadNodes) {
  const std::vector<Node> nodes = Clean(ParseNodes(
      "NodeName=d1 CoresPerSocket=6  CPUAlloc=5 CPUEfctv=12 CPUTot=12 CPULoad=4.25 "
      "Gres=gpu:l4:1,gpu:t4:2 OS=Linux 6.1 #1 SMP Mon Jan 5 10:00:00 UTC 2026  RealMemory=900 "
      "AllocMem=300 FreeMem=500 State=MIXED+DYNAMIC_NORM BootTime=2026-01-01T00:00:00 "
      "ResumeAfterTime=None SuspendTime=INFINITE AllocTRES=cpu=5,mem=300M CurrentWatts=310\n"
      "NodeName=d2 CoresPerSocket=6  CPUAlloc=0 CPUEfctv=12 CPUTot=12 CPULoad=0.00 RealMemory=900 "
      "AllocMem=0 FreeMem=N/A State=DOWN+NOT_RESPONDING BootTime=None AllocTRES= CurrentWatts=0 "
      "Reason=Not responding [slurm@2026-01-01T00:01:00]\n",
      kUtc));
  ASSERT_EQ(nodes.size(), 2);
  EXPECT_EQ(nodes[0].state, NodeState::kUp);
  EXPECT_EQ(nodes[0].cpus_allocated, 5);
  EXPECT_EQ(nodes[0].load1, 4.25);
  EXPECT_EQ(nodes[0].power_watts, 310);
  EXPECT_EQ(nodes[1].power_watts, std::nullopt);
  EXPECT_EQ(nodes[0].boot_time, 1767225600);
  EXPECT_EQ(nodes[0].gpus.at(1).total, 2);
  EXPECT_EQ(nodes[1].state, NodeState::kDown);
  EXPECT_EQ(nodes[1].load1, std::nullopt);
  EXPECT_EQ(nodes[1].reason, "Not responding");
  EXPECT_EQ(nodes[1].reason_time, 1767225660);
}

TEST(SlurmWrittenSamples, CloudNodesWithABlankLineInside) {
  const std::string rest =
      " CoresPerSocket=1\n   CPUAlloc=0 CPUEfctv=6 CPUTot=6 CPULoad=0.00\n"
      "   RealMemory=900 AllocMem=0 FreeMem=700\n   State=IDLE+CLOUD+POWERED_DOWN\n"
      "   BootTime=2026-01-01T00:00:00\n   AllocTRES=\n   CurrentWatts=0 AveWatts=0\n\n";
  const std::vector<Node> nodes = Clean(
      ParseNodes("NodeName=c1" + rest +
                     "   Reason=no capacity [root@2026-01-01T01:00:00]\n\n\nNodeName=c2" + rest,
                 kUtc));
  ASSERT_EQ(nodes.size(), 2);
  for (const Node& node : nodes) {
    EXPECT_EQ(node.power, Power::kOff);
    EXPECT_EQ(node.cpus, 6);
    EXPECT_FALSE(node.load1 || node.memory_free_bytes || node.boot_time);
  }
}

TEST(SlurmWrittenSamples, Partitions) {
  const std::vector<Queue> queues = Clean(ParsePartitions(
      "PartitionName=old Default=NO MaxTime=UNLIMITED Nodes=(null) State=INACTIVE TotalNodes=0\n"
      "PartitionName=test DenyAccounts=a,b Default=NO DefaultTime=00:05:00 MaxNodes=3 "
      "MaxTime=02:00:00 MinNodes=0 MaxCPUsPerNode=20 NodeSets=small Nodes=k[008-010,012] State=UP "
      "TotalNodes=4 MaxMemPerCPU=1500\n"));
  ASSERT_EQ(queues.size(), 2);
  EXPECT_FALSE(queues[0].accepts_jobs || queues[0].starts_jobs);
  EXPECT_EQ(queues[1].time_limit_seconds, 7200);
  EXPECT_EQ(queues[1].default_time_limit_seconds, 300);
  EXPECT_EQ(queues[1].max_nodes_per_job, 3);
  EXPECT_EQ(queues[1].max_cpus_per_node, 20);
  EXPECT_EQ(queues[1].max_memory_per_cpu_bytes, 1500 * kMebibyte);
}

TEST(SlurmWrittenSamples, Reservations) {
  EXPECT_TRUE(Clean(ParseReservations("No reservations in the system\n", kUtc)).empty());
  const std::vector<Reservation> all = Clean(ParseReservations(
      "ReservationName=all StartTime=2027-02-01T00:00:00 EndTime=2027-02-02T06:00:00\n"
      "   Nodes=k[01-12] NodeCnt=12 CoreCnt=48 Flags=SPEC_NODES,ALL_NODES\n   TRES=cpu=48\n"
      "   Users=ann State=INACTIVE\n\n"
      "ReservationName=today StartTime=08:00:00 EndTime=21:00:00 Duration=13:00:00\n"
      "   Nodes=k01 NodeCnt=1 CoreCnt=4 Flags=MAINT,SPEC_NODES\n   TRES=cpu=8\n"
      "   AllowedPartitions=(null) QOS=(null)\n   Users=root State=ACTIVE\n",
      kUtc));
  ASSERT_EQ(all.size(), 2);
  EXPECT_EQ(all[0].nodes.size(), 12);
  EXPECT_EQ(all[0].end_time.value() - all[0].start_time.value(), 30 * 3600);
  EXPECT_FALSE(all[0].active || all[0].maintenance);
  EXPECT_TRUE(all[1].active && all[1].maintenance);
  EXPECT_EQ(all[1].cpus, 8);
  EXPECT_FALSE(all[1].start_time || all[1].end_time);
}

TEST(SlurmWrittenSamples, Licenses) {
  EXPECT_TRUE(Clean(ParseLicenses("No licenses configured in Slurm.\n")).empty());
  const License license =
      Clean(ParseLicenses("LicenseName=cad@db Total=9 Used=4 Free=5 Reserved=2 Remote=yes "
                          "LastConsumed=7 LastDeficit=3 LastUpdate=2026-01-01T00:00:00\n"))
          .at(0);
  EXPECT_EQ(license.total, 9);
  EXPECT_EQ(license.used, 4);
  EXPECT_EQ(license.reserved, 2);
}

TEST(SlurmWrittenSamples, InheritedShares) {
  const std::vector<Share> shares =
      Clean(ParseSshare("Account|User|RawShares|NormShares|RawUsage|NormUsage|FairShare\n"
                        "root|||0.000000|80||\n"
                        " art||3|0.750000|60|0.750000|\n"
                        "  art|ann|parent|0.750000|60|0.750000|0.400000\n"
                        " law||1|0.250000|20|0.250000|\n"));
  ASSERT_EQ(shares.size(), 4);
  EXPECT_EQ(shares[2].shares, std::nullopt);
  EXPECT_EQ(shares[2].factor, 0.4);
  EXPECT_EQ(shares[3].parent, "root");
}

// The dates and the backfill section are what differs between releases.
SchedulerStats WrittenSdiag(const std::string& dates, const std::string& backfill) {
  return Clean(
             ParseSdiag(dates + "Server thread count:  2\n\nJobs submitted: 6\n\n" +
                            "Main schedule statistics (microseconds):\n        Last cycle:   250\n"
                            "        Total cycles: 3\n        Last queue length: 40\n\n"
                            "Backfilling stats\n" +
                            backfill +
                            "\nRemote Procedure Call statistics by message type\n"
                            "\tREQUEST_PING ( 1008) count:2 ave_time:5 total_time:10\n\n"
                            "Remote Procedure Call statistics by user\n"
                            "\tann (    1001) count:2 ave_time:5 total_time:10\n\n"
                            "Pending RPC statistics\n\tNo pending RPCs\n",
                        kUtc))
      .at(0);
}

TEST(SlurmWrittenSamples, SdiagBeforeTheFirstBackfill) {
  const SchedulerStats stats = WrittenSdiag(
      "sdiag output at Thu Jan 01 00:00:20 2026 (1767225620)\n"
      "Data since      Thu Jan 01 00:00:00 2026 (1767225600)\n",
      "\tTotal cycles: 0\n\tLast cycle when: N/A\n\tLast cycle: 0\n\tMax cycle:  0\n\n"
      "Backfill exit\n\tEnd of job queue: 0\n");
  EXPECT_EQ(stats.cycles.at(0).last_seconds, 250e-6);
  const CycleStats& backfill = stats.cycles.at(1);
  EXPECT_EQ(backfill.cycles, 0);
  EXPECT_FALSE(backfill.last_seconds || backfill.max_seconds || backfill.last_time);
  EXPECT_EQ(stats.rpcs_by_type.size(), 1);
  EXPECT_EQ(stats.rpcs_by_user.size(), 1);
}

TEST(SlurmWrittenSamples, SdiagWithoutUnixTimes) {
  const SchedulerStats stats = WrittenSdiag(
      "sdiag output at Thu Jan 15 00:02:10 2026\n"
      "Data since      Thu Jan 15 00:00:00 2026\n",
      "        Total backfilled jobs (since last slurm start): 90\n"
      "        Total backfilled jobs (since last stats cycle start): 8\n"
      "        Total cycles: 4\n        Last cycle when: Thu Jan 15 00:02:00 2026\n"
      "        Mean cycle: 1500000\n        Last depth cycle: 30\n"
      "        Last depth cycle (try sched): 20\n        Depth Mean: 35\n"
      "        Depth Mean (try depth): 25\n        Last queue length: 41\n");
  EXPECT_EQ(stats.reset_time, 1768435200);
  EXPECT_EQ(stats.jobs_backfilled, 8);
  EXPECT_EQ(stats.cycles.at(0).queue_length, 40);
  const CycleStats& backfill = stats.cycles.at(1);
  EXPECT_EQ(backfill.last_time, 1768435320);
  EXPECT_EQ(backfill.mean_seconds, 1.5);
  EXPECT_EQ(backfill.last_depth, 30);
  EXPECT_EQ(backfill.mean_depth, 35);
  EXPECT_EQ(backfill.queue_length, 41);
}

TEST(SlurmWrittenSamples, Gpus) {
  using Counts = std::pair<double, double>;
  for (const auto& [all, used, expected] : {
           std::tuple("(null)", "(null)", Counts(0, 0)),
           {"gpu:0", "gpu:0", {0, 0}},
           {"gpu:l4:3", "gpu:l4:1", {3, 1}},
           {"gpu:Big_L40_48GB:6(S:0-1)", "gpu:Big_L40_48GB:3(IDX:0,2-3)", {6, 3}},
           {"gpu:l4:1,gpu:t4:4", "gpu:l4:0(IDX:N/A),gpu:t4:2(IDX:1,4)", {5, 2}},
           {"gpu:a30:1(S:0),gpu:a30_1g.6gb:4(S:1)",
            "gpu:a30:1(IDX:0),gpu:a30_1g.6gb:2(IDX:1-2)",
            {5, 3}},
           {"gpu:l4:2(S:0)", "gpu:l4:1(IDX:0),shard:0", {2, 1}},
       }) {
    Counts found;
    for (const GpuPool& pool : GpuPools({all, used})) {
      found.first += pool.total.value();
      found.second += pool.allocated.value();
    }
    EXPECT_EQ(found, expected) << all;
  }
  const std::vector<GpuPool> pools =
      GpuPools({"gpu:l4:2(S:0),shard:l4:12(S:0)", "gpu:l4:0(IDX:N/A),shard:l4:5(5/6,0/6)"});
  ASSERT_EQ(pools.size(), 1);
  EXPECT_EQ(pools[0].shards, 12);
  EXPECT_EQ(pools[0].shards_allocated, 5);
  EXPECT_EQ(pools[0].shared, 1);
}

TEST(SlurmWrittenSamples, NodeStatesAsSinfoSpellsThem) {
  using enum NodeState;
  const std::map<std::string, NodeState> states = {
      {"allocated", kUp},       {"completing", kUp},      {"mixed-", kUp},
      {"reserved", kUp},        {"mixed+reserved", kUp},  {"drained*", kDrained},
      {"idle+drain", kDrained}, {"draining@", kDraining}, {"mixed+drain", kDraining},
      {"maint", kMaintenance}};
  for (const auto& [text, state] : states) {
    Node node;
    ApplyNodeState(text, node);
    EXPECT_EQ(node.state, state) << text;
    EXPECT_EQ(node.reserved, Contains(text, "reserved")) << text;
  }
}

TEST(SlurmWrittenSamples, JobStatesAndReasons) {
  for (const char* state : {"CANCELLED", "COMPLETED", "FAILED", "NODE_FAIL", "TIMEOUT"})
    EXPECT_EQ(ClassifyJobState(state), JobState::kFinished) << state;
  const char* sentence =
      "Nodes required for job are DOWN, DRAINED or reserved for jobs in higher priority partitions";
  for (const char* reason :
       {"BadConstraints", "BeginTime", "JobHeldAdmin", "NodeDown", "TimeLimit", sentence}) {
    EXPECT_EQ(ClassifyReason(reason).text, reason);
  }
}

TEST(SlurmWrittenSamples, SacctWithRunningJobsAndStrangeColumns) {
  const std::vector<FinishedJob> jobs = Clean(ParseSacct(
      "JobID|JobIDRaw|User|Account|State|Start|End||ElapsedRaw|ExitCode|Submit|TimelimitRaw|"
      "NodeList|Partition|AllocTRES|JobName\n"
      "5|5|ann|art|RUNNING|2026-01-01T00:00:00|Unknown|x|90|0:0|2026-01-01T00:00:00|9|k1|p|cpu=2|"
      "a\n"
      "5.extern|5.extern||art|RUNNING|2026-01-01T00:00:00|Unknown|x|90|0:0|2026-01-01T00:00:00||k1|"
      "|"
      "cpu=2|extern\n"
      "6|6|ann|art|CANCELLED by 1001|2026-01-01T00:00:00|2026-01-01T00:01:00|x|60|0:0|"
      "2026-01-01T00:00:00|9|k1|p|cpu=2,gres/gpu:l4=1,gres/gpu=1,mem=3G,node=1|b\n",
      kUtc));
  ASSERT_EQ(jobs.size(), 1);
  EXPECT_EQ(jobs[0].end_time, 1767225660);
  EXPECT_EQ(jobs[0].outcome, Outcome::kCancelled);
  EXPECT_EQ(jobs[0].resources.gpus, 1);
}

}  // namespace
}  // namespace batchsight::slurm
