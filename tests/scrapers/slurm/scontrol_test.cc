#include "gtest/gtest.h"
#include "scrapers/slurm/licenses.h"
#include "scrapers/slurm/node_state.h"
#include "scrapers/slurm/nodes.h"
#include "scrapers/slurm/partitions.h"
#include "scrapers/slurm/reservations.h"
#include "tests/scrapers/slurm/replies.h"

namespace batchsight::slurm {
namespace {

std::string StateAndPower(const Node& node) {
  return std::string(Name(node.state)) + " " + std::string(Name(node.power));
}

TEST(SlurmNodes, ReadsADrainingNodeInBothLayouts) {
  for (const char* capture : {"scontrol-node-o-d", "scontrol-node"}) {
    SCOPED_TRACE(capture);
    const std::vector<Node> nodes = Clean(ParseNodes(Capture(capture), kUtc));
    ASSERT_EQ(nodes.size(), 4);
    const Node& node = nodes[3];
    EXPECT_EQ(node.name, "node1");
    EXPECT_EQ(StateAndPower(node), "draining on");
    EXPECT_EQ(node.native_state, "MIXED+DRAIN");
    EXPECT_EQ(node.reason, "bad DIMM slot=A3 State=DOWN ticket #42");
    EXPECT_EQ(node.reason_time, 1798220455);
    EXPECT_EQ(node.boot_time, 1798217798);
    EXPECT_EQ(node.queues, (Names{"batch", "gpu"}));
    EXPECT_EQ(node.features, (Names{"x86", "nvme"}));
    EXPECT_EQ(node.architecture, "x86_64");
    EXPECT_EQ(node.cpus, 16);
    EXPECT_EQ(node.cpus_allocated, 11);
    EXPECT_EQ(node.cpus_withheld, 0);
    EXPECT_EQ(node.memory_bytes, 8000 * kMebibyte);
    EXPECT_EQ(node.memory_allocated_bytes, 2074 * kMebibyte);
    EXPECT_EQ(node.memory_free_bytes, 18549 * kMebibyte);
    EXPECT_EQ(node.load1, 4.14);
    EXPECT_FALSE(node.cloud || node.reserved);
    ASSERT_EQ(node.gpus.size(), 1);
    EXPECT_EQ(node.gpus[0].model, "a100");
    EXPECT_EQ(node.gpus[0].total, 4);
    EXPECT_EQ(node.gpus[0].allocated, 3);
  }
}

TEST(SlurmNodes, ANodeThatIsOffForgetsItsLastLife) {
  const std::vector<Node> nodes = Clean(ParseNodes(Capture("scontrol-node-o-d"), kUtc));
  const Node& off = nodes.at(0);
  EXPECT_EQ(StateAndPower(off), "up off");
  EXPECT_TRUE(off.cloud && off.gpus.empty());
  EXPECT_FALSE(off.load1 || off.memory_free_bytes || off.boot_time);
  EXPECT_EQ(StateAndPower(nodes.at(1)), "up on");
  EXPECT_EQ(nodes.at(1).cpus_allocated, 2);
  EXPECT_EQ(StateAndPower(nodes.at(2)), "down off");
  EXPECT_EQ(nodes.at(2).reason, "ResumeTimeout reached");
}

TEST(SlurmNodes, ASilentNodeHasNoLoad) {
  const std::string reply = Capture("scontrol-node-o-d");
  const Node silent =
      Clean(ParseNodes(Edited(reply, "MIXED+DRAIN", "MIXED+NOT_RESPONDING"), kUtc)).at(3);
  EXPECT_FALSE(silent.load1 || silent.memory_free_bytes);
  EXPECT_EQ(silent.cpus_allocated, 11);
}

TEST(SlurmNodes, SpecialisedCoresAreWithheld) {
  const std::string reply = Edited(Capture("scontrol-node-o-d"), "CPUEfctv=16", "CPUEfctv=14");
  const Node node = Clean(ParseNodes(reply, kUtc)).at(3);
  EXPECT_EQ(node.cpus, 16);
  EXPECT_EQ(node.cpus_withheld, 2);
}

TEST(SlurmNodes, SpecialisedMemoryIsWithheld) {
  const std::string reply =
      Edited(Capture("scontrol-node-o-d"), "State=MIXED+DRAIN", "MemSpecLimit=1000 State=MIXED");
  const Node node = Clean(ParseNodes(reply, kUtc)).at(3);
  EXPECT_EQ(node.memory_bytes, 8000 * kMebibyte);
  EXPECT_EQ(node.memory_withheld_bytes, 1000 * kMebibyte);
}

TEST(SlurmNodes, FreeTextImitatesNothing) {
  const Parsed<Node> parsed = ParseNodes(Capture("scontrol-node-free-text"), kUtc).value();
  ASSERT_EQ(parsed.records.size(), 4);
  EXPECT_EQ(parsed.skipped, 1);  // A comment's second line, which starts "NodeName=ghost".
  EXPECT_EQ(StateAndPower(parsed.records[0]), "up off");
  EXPECT_EQ(parsed.records[1].reason, "two Comment=x [a@1] lines");
  EXPECT_EQ(parsed.records[1].reason_time, 1798232166);
  EXPECT_EQ(StateAndPower(parsed.records[2]), "up starting");
}

TEST(SlurmNodes, IsoTimesAreInTheGivenZone) {
  const ParseContext east = {kUtc.now, absl::FixedTimeZone(3600)};
  EXPECT_EQ(Clean(ParseNodes(Capture("scontrol-node"), east)).at(3).boot_time, 1798217798 - 3600);
}

TEST(SlurmNodes, ClassifiesStates) {
  const std::pair<const char*, const char*> states[] = {
      {"IDLE", "up on"},
      {"MIXED+PLANNED+DYNAMIC_NORM", "up on"},
      {"IDLE+POWER_DOWN", "up on"},
      {"ALLOCATED+REBOOT_REQUESTED", "up on"},
      {"IDLE+DRAIN", "drained on"},
      {"IDLE+FAIL", "drained on"},
      {"IDLE+DRAIN+INVALID_REG", "drained on"},
      {"IDLE+DRAIN+NOT_RESPONDING", "drained on"},
      {"IDLE+COMPLETING+DRAIN", "draining on"},
      {"ALLOCATED+FAIL", "draining on"},
      {"DOWN+DRAIN", "down on"},
      {"DOWN+MAINTENANCE+RESERVED", "maintenance on"},
      {"DOWN+REBOOT_ISSUED", "maintenance on"},
      {"IDLE+NOT_RESPONDING", "unknown on"},
      {"UNKNOWN+PLANNED", "unknown on"},
      {"HIBERNATING", "unknown on"},
      {"ALLOCATED+CLOUD+NOT_RESPONDING+PLANNED+POWERING_UP", "up starting"},
      {"IDLE+CLOUD+POWERING_DOWN", "up stopping"},
      {"IDLE+CLOUD+POWERED_DOWN+NOT_RESPONDING", "up off"},
      {"IDLE+DRAIN+POWERED_DOWN", "drained off"},
      {"FUTURE", "up off"},
      {"idle~", "up off"},
      {"mixed#", "up starting"},
      {"idle*", "unknown on"},
  };
  for (const auto& [native, expected] : states) {
    Node node;
    ApplyNodeState(native, node);
    EXPECT_EQ(StateAndPower(node), expected) << native;
  }
}

TEST(SlurmNodes, ARepeatedNodeCountsOnce) {
  const std::string reply = Capture("scontrol-node-o-d");
  const Parsed<Node> parsed = ParseNodes(reply + reply, kUtc).value();
  EXPECT_EQ(parsed.records.size(), 4);
  EXPECT_EQ(parsed.skipped, 4);
}

TEST(SlurmNodes, TheIndentedLayoutCanBeCutAtALineEnd) {
  const std::string reply = Capture("scontrol-node");
  EXPECT_TRUE(
      absl::IsDataLoss(ParseNodes(reply.substr(0, reply.rfind("   CfgTRES")), kUtc).status()));
}

TEST(SlurmPartitions, ReadsLimits) {
  const std::vector<Queue> queues = Clean(ParsePartitions(Capture("scontrol-partition")));
  ASSERT_EQ(queues.size(), 3);
  EXPECT_EQ(queues[0].name, "batch");
  EXPECT_EQ(queues[0].is_default, true);
  EXPECT_EQ(queues[0].time_limit_seconds, 7 * 86400);
  EXPECT_EQ(queues[0].priority, 1);
  EXPECT_EQ(queues[1].is_default, false);
  EXPECT_EQ(queues[1].time_limit_seconds, 86400);
  const Queue& unlimited = queues[2];
  EXPECT_FALSE(unlimited.time_limit_seconds || unlimited.default_time_limit_seconds ||
               unlimited.max_nodes_per_job || unlimited.max_cpus_per_node ||
               unlimited.max_memory_per_node_bytes || unlimited.max_memory_per_cpu_bytes);
}

TEST(SlurmPartitions, AcceptingAndStartingAreApart) {
  const std::tuple<std::string, bool, bool> states[] = {{"UP", true, true},
                                                        {"DOWN", true, false},
                                                        {"DRAIN", false, true},
                                                        {"INACTIVE", false, false}};
  for (const auto& [state, accepts, starts] : states) {
    const std::string reply = Edited(Capture("scontrol-partition"), "State=UP", "State=" + state);
    const Queue queue = Clean(ParsePartitions(reply)).at(0);
    EXPECT_EQ(queue.native_state, state);
    EXPECT_EQ(queue.accepts_jobs, accepts) << state;
    EXPECT_EQ(queue.starts_jobs, starts) << state;
  }
}

TEST(SlurmReservations, ReadsMaintenance) {
  const Reservation window = Clean(ParseReservations(Capture("scontrol-reservation"), kUtc)).at(0);
  EXPECT_EQ(window.name, "maint_jan");
  EXPECT_TRUE(window.maintenance);
  EXPECT_FALSE(window.active);
  EXPECT_EQ(window.start_time, 1800812344);
  EXPECT_EQ(window.end_time, 1800812344 + 7200);
  EXPECT_EQ(window.nodes, Names{"node1"});
  EXPECT_EQ(window.cpus, 16);
  EXPECT_EQ(window.users, "root");
  EXPECT_EQ(window.queue + window.accounts, "");
}

TEST(SlurmReservations, ReadsCoresAndLicences) {
  const auto reservations = Clean(ParseReservations(Capture("scontrol-reservation-cores"), kUtc));
  ASSERT_EQ(reservations.size(), 2);
  EXPECT_EQ(reservations[0].name, "my res");
  EXPECT_TRUE(reservations[0].active);
  EXPECT_FALSE(reservations[0].maintenance);
  EXPECT_EQ(reservations[0].users, "alice,bob");
  EXPECT_EQ(reservations[0].cpus, 1);
  EXPECT_EQ(reservations[1].accounts, "arts");
  EXPECT_EQ(reservations[1].cpus, 0);
  EXPECT_EQ(reservations[1].nodes, Names());
}

TEST(SlurmLicenses, ReadsUse) {
  const std::vector<License> licenses = Clean(ParseLicenses(Capture("scontrol-licenses")));
  ASSERT_EQ(licenses.size(), 2);
  EXPECT_EQ(licenses[0].name, "ansys@flex");
  EXPECT_EQ(licenses[1].name, "matlab");
  EXPECT_EQ(licenses[1].total, 4);
  EXPECT_EQ(licenses[1].used, 1);
  EXPECT_EQ(licenses[1].free, 3);
  EXPECT_EQ(licenses[1].reserved, 0);
}

TEST(SlurmRecords, NoneIsAnEmptyList) {
  EXPECT_TRUE(Clean(ParsePartitions("No partitions in the system\n")).empty());
  EXPECT_TRUE(Clean(ParseReservations("No reservations in the system\n", kUtc)).empty());
  EXPECT_TRUE(Clean(ParseLicenses("No licenses configured in Slurm.\n")).empty());
}

}  // namespace
}  // namespace batchsight::slurm
