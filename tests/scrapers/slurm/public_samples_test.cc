// Output that other sites have published, from releases up to 26.05.

#include <map>

#include "gtest/gtest.h"
#include "scrapers/slurm/gpu_pools.h"
#include "scrapers/slurm/hostlist.h"
#include "scrapers/slurm/job_state.h"
#include "scrapers/slurm/licenses.h"
#include "scrapers/slurm/node_state.h"
#include "scrapers/slurm/nodes.h"
#include "scrapers/slurm/partitions.h"
#include "scrapers/slurm/reservations.h"
#include "scrapers/slurm/sdiag.h"
#include "scrapers/slurm/sshare.h"
#include "scrapers/text/strings.h"
#include "tests/scrapers/slurm/replies.h"

#define SAMPLE(variable, name) \
  PUBLIC_SAMPLE_OR_SKIP(variable, std::string("slurm-public/text/") + (name) + ".txt")

namespace batchsight::slurm {
namespace {

using PublicSampleCounts = std::map<std::string_view, int>;

TEST(SlurmPublicSamples, DynamicNodes) {
  for (const auto& [release, allocated] : {std::pair("24.11.7", 32), std::pair("26.05.2", 26)}) {
    SAMPLE(text, std::string(release) + "/scontrol_nodes");
    double cpus = 0;
    double cpus_allocated = 0;
    double gpus = 0;
    for (const Node& node : Clean(ParseNodes(text, kUtc))) {
      EXPECT_EQ(node.state, NodeState::kUp);
      EXPECT_TRUE(node.boot_time && node.load1);
      cpus += node.cpus.value();
      cpus_allocated += node.cpus_allocated.value();
      for (const GpuPool& pool : node.gpus) gpus += pool.total.value();
    }
    EXPECT_EQ(cpus, 20 * 32);
    EXPECT_EQ(cpus_allocated, allocated);
    EXPECT_EQ(gpus, 40);
  }
}

TEST(SlurmPublicSamples, CloudNodesWithABlankLineInside) {
  SAMPLE(text, "24.05/scontrol-nodes-cloud");
  const std::vector<Node> nodes = Clean(ParseNodes(text, kUtc));
  ASSERT_EQ(nodes.size(), 2);
  for (const Node& node : nodes) {
    EXPECT_EQ(node.power, Power::kOff);
    EXPECT_FALSE(node.load1 || node.memory_free_bytes || node.boot_time || node.reason_time);
  }
  EXPECT_EQ(nodes[1].cpus, 128);
}

TEST(SlurmPublicSamples, MigAndDeadNodes) {
  SAMPLE(text, "25.05/scontrol-nodes-mig-site");
  const std::vector<Node> nodes = Clean(ParseNodes(text, kUtc));
  ASSERT_EQ(nodes.size(), 4);
  EXPECT_EQ(nodes[0].state, NodeState::kDown);
  EXPECT_EQ(nodes[0].load1, std::nullopt);
  EXPECT_EQ(nodes[0].reason, "Not responding");
  EXPECT_EQ(nodes[0].reason_time, 1788763065);
  EXPECT_EQ(nodes[1].gpus.at(0).allocated, 2);
  ASSERT_EQ(nodes[3].gpus.size(), 3);
  EXPECT_EQ(nodes[3].gpus[1].allocated, 4);
  EXPECT_EQ(nodes[3].gpus[2].total, 35);
}

TEST(SlurmPublicSamples, Partitions) {
  SAMPLE(text, "site-osc/scontrol-partitions");
  const std::vector<Queue> queues = Clean(ParsePartitions(text));
  ASSERT_EQ(queues.size(), 15);
  EXPECT_FALSE(queues[0].accepts_jobs || queues[0].starts_jobs);
  EXPECT_EQ(queues[1].time_limit_seconds, 3600);
  EXPECT_EQ(queues[1].default_time_limit_seconds, 1800);
  EXPECT_EQ(queues[1].max_nodes_per_job, 2);
  EXPECT_EQ(queues[1].max_cpus_per_node, 28);
  EXPECT_EQ(queues[1].max_memory_per_cpu_bytes, 4315 * kMebibyte);

  size_t listed = 0;
  for (const std::string_view word : Words(text)) {
    if (word.starts_with("Nodes=")) listed = ExpandHostList(word.substr(6)).value().size();
    if (!word.starts_with("TotalNodes=")) continue;
    EXPECT_EQ(std::to_string(listed), word.substr(11));
  }
}

TEST(SlurmPublicSamples, Reservations) {
  SAMPLE(none, "24.11.7/reservations");
  SAMPLE(whole_cluster, "unversioned/reservations");
  SAMPLE(relative_times, "unversioned/reservations_relative_time");
  EXPECT_TRUE(Clean(ParseReservations(none, kUtc)).empty());
  const Reservation all = Clean(ParseReservations(whole_cluster, kUtc)).at(0);
  EXPECT_EQ(all.nodes.size(), 102);
  EXPECT_EQ(all.cpus, 25152);
  EXPECT_EQ(all.end_time.value() - all.start_time.value(), (3 * 24 + 13) * 3600);
  EXPECT_FALSE(all.maintenance);
  const Reservation today = Clean(ParseReservations(relative_times, kUtc)).at(0);
  EXPECT_TRUE(today.active && today.maintenance);
  EXPECT_EQ(today.cpus, 128);
  EXPECT_FALSE(today.start_time || today.end_time);
}

TEST(SlurmPublicSamples, Licenses) {
  SAMPLE(none, "24.11.7/licenses");
  SAMPLE(remote, "unversioned/licenses");
  EXPECT_TRUE(Clean(ParseLicenses(none)).empty());
  const License license = Clean(ParseLicenses(remote)).at(1);
  EXPECT_EQ(license.total, 30);
  EXPECT_EQ(license.used, 10);
  EXPECT_EQ(license.reserved, 5);
}

TEST(SlurmPublicSamples, Shares) {
  SAMPLE(small, "24.11.7/fairshare");
  SAMPLE(inherited, "unversioned/sshare");
  // Both were printed with -n.
  const std::string header = "Account|User|RawShares|NormShares|RawUsage|NormUsage|FairShare\n";
  EXPECT_EQ(Clean(ParseSshare(header + small)).at(1).factor, 1);
  const std::vector<Share> shares = Clean(ParseSshare(header + inherited));
  ASSERT_EQ(shares.size(), 10);
  EXPECT_EQ(shares[5].shares, std::nullopt);
  EXPECT_EQ(shares[5].factor, 0.75);
  EXPECT_EQ(shares[6].parent, "root");
}

TEST(SlurmPublicSamples, SdiagBeforeTheFirstBackfill) {
  for (const auto& [release, last] :
       {std::pair("24.11.7", 3508e-6), std::pair("26.05.2", 3634e-6)}) {
    SAMPLE(text, std::string(release) + "/scheduler");
    const SchedulerStats stats = Clean(ParseSdiag(text, kUtc)).at(0);
    EXPECT_EQ(stats.cycles.at(0).last_seconds, last);
    const CycleStats& backfill = stats.cycles.at(1);
    EXPECT_EQ(backfill.cycles, 0);
    EXPECT_FALSE(backfill.last_seconds || backfill.max_seconds || backfill.last_time);
    EXPECT_EQ(stats.rpcs_by_type.size(), 12);
    EXPECT_EQ(stats.rpcs_by_user.size(), 1);
  }
}

TEST(SlurmPublicSamples, SdiagOfABusySite) {
  SAMPLE(text, "unversioned/sdiag-busy-site");
  const SchedulerStats stats = Clean(ParseSdiag(text, kUtc)).at(0);
  EXPECT_EQ(stats.reset_time, 1491962400);
  EXPECT_EQ(stats.jobs_backfilled, 793);
  EXPECT_EQ(stats.cycles.at(0).mean_seconds, 0.074593);
  EXPECT_EQ(stats.cycles.at(0).queue_length, 57011);
  EXPECT_EQ(stats.cycles.at(1).mean_seconds, 1.960820);
  EXPECT_EQ(stats.cycles.at(1).last_depth, 56);
  EXPECT_EQ(stats.cycles.at(1).mean_depth, 29324);
  EXPECT_EQ(stats.cycles.at(1).queue_length, 57064);
}

TEST(SlurmPublicSamples, GpusInSinfo) {
  struct Sample {
    const char* name;
    size_t gres_column;  // GresUsed follows it.
    double total;        // Of the rows, however many nodes each stands for.
    double allocated;
  };
  for (const Sample& sample : {
           Sample{"23.11/sinfo_gpus", 1, 4, 3},
           Sample{"24.11.7/gpus_snapshot", 2, 12, 0},
           Sample{"24.11.7/node_detail", 6, 40, 0},
           Sample{"25.05/node_detail_gres", 6, 80, 24},
           Sample{"25.11/sinfo_gpus", 1, 57, 33},
           Sample{"25.11/partitions_gpu", 2, 83, 51},
           Sample{"25.11/node_detail_gres_multitype", 6, 4, 1},
           Sample{"site-osc/sinfo-gres", 1, 60, 48},
           Sample{"unversioned/sinfo-shards", 4, 24, 0},
       }) {
    SAMPLE(text, sample.name);
    double total = 0;
    double allocated = 0;
    for (const std::string_view line : Words(text, "\n")) {
      const std::vector<std::string_view> row = Words(line);
      for (const GpuPool& pool :
           GpuPools({row.at(sample.gres_column), row.at(sample.gres_column + 1)})) {
        total += pool.total.value();
        allocated += pool.allocated.value();
      }
    }
    EXPECT_EQ(total, sample.total) << sample.name;
    EXPECT_EQ(allocated, sample.allocated) << sample.name;
  }
}

TEST(SlurmPublicSamples, ShardsInSinfo) {
  SAMPLE(text, "unversioned/sinfo-shards");
  const std::vector<std::string_view> row = Words(Words(text, "\n").at(1));
  const std::vector<GpuPool> pools = GpuPools({row.at(4), row.at(5)});
  ASSERT_EQ(pools.size(), 1);
  EXPECT_EQ(pools[0].shards, 640);
  EXPECT_EQ(pools[0].shards_allocated, 0);
  EXPECT_EQ(pools[0].shared, 0);
}

PublicSampleCounts NodeStates(std::string_view text, size_t column) {
  PublicSampleCounts states;
  for (const std::string_view line : Words(text, "\n")) {
    Node node;
    ApplyNodeState(Words(line, " |").at(column), node);
    ++states[Name(node.state)];
    if (node.reserved) ++states["reserved"];
  }
  return states;
}

TEST(SlurmPublicSamples, StatesInSinfo) {
  SAMPLE(suffixes, "site-osc/sinfo-gres");
  SAMPLE(maintenance, "25.05/node_detail_gres");
  SAMPLE(flags, "site-fox-2025/sinfo-statecomplete");
  SAMPLE(healthy, "24.11.7/drain_reason");
  EXPECT_EQ(NodeStates(suffixes, 3),
            (PublicSampleCounts{{"up", 19}, {"drained", 1}, {"draining", 2}, {"reserved", 1}}));
  EXPECT_EQ(NodeStates(maintenance, 4),
            (PublicSampleCounts{{"up", 15}, {"drained", 4}, {"maintenance", 4}}));
  EXPECT_EQ(NodeStates(flags, 1),
            (PublicSampleCounts{{"up", 4}, {"drained", 1}, {"draining", 1}, {"reserved", 1}}));
  EXPECT_EQ(NodeStates(healthy, 3), (PublicSampleCounts{{"up", 25}}));
}

TEST(SlurmPublicSamples, StatesAndReasonsInSqueue) {
  for (const char* name : {"24.11.7/queue_all_states", "25.11/queue_all_states"}) {
    SAMPLE(text, name);
    for (const std::string_view line : Words(text, "\n")) {
      const std::vector<std::string_view> row = Split(line, '|');
      EXPECT_NE(ClassifyJobState(row.at(1)), JobState::kUnknown) << line;
      EXPECT_EQ(ClassifyReason(row.at(3)).text, row.at(3));
    }
  }
}

}  // namespace
}  // namespace batchsight::slurm
