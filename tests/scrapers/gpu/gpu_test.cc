#include <fstream>

#include "gmock/gmock.h"
#include "scrapers/gpu/amdgpu_lines.h"
#include "scrapers/gpu/card_energy.h"
#include "scrapers/gpu/nvml_samples.h"
#include "scrapers/gpu/xid_log.h"
#include "tests/support/files.h"

namespace batchsight::gpu {
namespace {

using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::Optional;

TEST(AmdgpuLinesTest, KeepFiguresAndUnknownsAndRefuseAnOutputThatIsCut) {
  const std::string text = AmdgpuLines({.records = {{.index = "0",
                                                     .model = "MI\t300\nX",
                                                     .utilization_ratio = 0,
                                                     .memory_bytes = 206141652992,
                                                     .pids = {20, 21}},
                                                    {.faults = {{"unresponsive", true}}}},
                                        .skipped = 1,
                                        .warning = "one is lost"});
  const absl::StatusOr<Parsed<Gpu>> read = ParseAmdgpuLines(text);
  ASSERT_TRUE(read.ok());
  ASSERT_THAT(*read, FieldsAre(::testing::SizeIs(2), 1, "one is lost"));
  const Gpu& card = read->records[0];
  EXPECT_EQ(card.model, "MI 300 X");
  EXPECT_EQ(card.utilization_ratio, 0);
  EXPECT_EQ(card.memory_bytes, 206141652992);
  EXPECT_EQ(card.power_watts, std::nullopt);
  EXPECT_THAT(card.pids, ElementsAre(20, 21));
  EXPECT_TRUE(card.faults.empty());
  EXPECT_TRUE(read->records[1].faults.at("unresponsive"));
  EXPECT_FALSE(ParseAmdgpuLines(text.substr(0, text.size() - 1)).ok());
  EXPECT_FALSE(ParseAmdgpuLines("").ok());
}

class CardEnergyTest : public ::testing::Test {
 protected:
  Amount At(double time, Amount counter, Amount watts, const char* uuid = "GPU-a") {
    std::vector<Gpu> gpus = {
        {.index = "0", .uuid = uuid, .driver_energy_joules = counter, .power_watts = watts}};
    energy_.Update(time, gpus);
    return gpus[0].energy_joules;
  }

  CardEnergy energy_{120};
};

TEST_F(CardEnergyTest, FollowsTheCounterAndBridgesAReloadWithPower) {
  EXPECT_EQ(At(1000, 9e6, 100), 0);
  EXPECT_EQ(At(1030, 9e6 + 7000, 100), 7000);
  EXPECT_EQ(At(1060, 50, 300), 7000 + 200 * 30);
  EXPECT_EQ(At(1090, 1050, 300), 14000);
  EXPECT_EQ(At(2000, 101050, 300), 114000);
}

TEST_F(CardEnergyTest, AMissedCounterIsNotCountedTwice) {
  At(1000, 0, 100);
  EXPECT_EQ(At(1030, std::nullopt, 100), 3000);
  EXPECT_EQ(At(1060, 6000, 100), 6000);
  EXPECT_EQ(At(1090, 6500, 100), 6500);
}

TEST_F(CardEnergyTest, PowerIsNotIntegratedOverAGapAndNoReadingIsNoFigure) {
  EXPECT_EQ(At(1000, std::nullopt, std::nullopt), Amount());
  At(1030, std::nullopt, 100);
  EXPECT_EQ(At(1060, std::nullopt, 200), 4500);
  EXPECT_EQ(At(1181, std::nullopt, 200), 4500);
}

TEST_F(CardEnergyTest, ACounterThatRestartsForEachReadingGivesWayToPower) {
  At(1000, 3, 50);
  EXPECT_EQ(At(1030, 5, 50), 1500);
}

TEST_F(CardEnergyTest, AnotherCardUnderTheSameNumberGoesOnFromTheTotal) {
  At(1000, 0, 100);
  At(1030, 3000, 100);
  EXPECT_EQ(At(1060, 90000, 100, "GPU-b"), 3000);
}

TEST(NvmlSamples, GoToTheirCardsAndSlices) {
  std::vector<Gpu> gpus = {{.index = "0", .uuid = "GPU-a"},
                           {.index = "0", .mig = "0", .instance_id = 3},
                           {.index = "0", .mig = "1", .instance_id = 3},
                           {.index = "1", .uuid = "GPU-b"},
                           {.index = "amd0", .uuid = "0x1f"}};
  EXPECT_THAT(NvmlTargets(gpus), ElementsAre("GPU-a", "GPU-a/3", "GPU-b"));
  AddNvmlSamples("GPU-a 12.5 0.9 0.9 0.9\nGPU-a/3 - 0.25 - 0\nGPU-b - 1.01 4e7 nan\n", gpus);
  std::vector<std::vector<Amount>> found;
  found.reserve(gpus.size());
  for (const Gpu& gpu : gpus) {
    found.push_back({gpu.driver_energy_joules, gpu.sm_active_ratio, gpu.tensor_active_ratio,
                     gpu.memory_bandwidth_ratio});
  }
  const Amount no;
  EXPECT_THAT(found, ElementsAre(ElementsAre(12.5, no, no, no), ElementsAre(no, 0.25, no, 0),
                                 ElementsAre(no, 0.25, no, 0), ElementsAre(no, 1, no, no),
                                 ElementsAre(no, no, no, no)));
}

TEST(XidRecord, IsReadAsEachDriverWritesIt) {
  EXPECT_THAT(ParseXidRecord("4,18,2500000,-;NVRM: Xid (PCI:0000:3B:00): 79, pid=12, name=a, b"),
              Optional(FieldsAre(2.5, "0000:3b:00.0", 79, 12)));
  EXPECT_THAT(
      ParseXidRecord("4,1,0,-,caller=T5;NVRM: Xid (PCI:000f:01:00): 13, pid='<unknown>', x"),
      Optional(FieldsAre(0, "000f:01:00.0", 13, std::nullopt)));
  EXPECT_THAT(ParseXidRecord("4,1,0,-;NVRM: Xid (0000:03:00): 14, Channel 00000001"),
              Optional(FieldsAre(0, "0000:03:00.0", 14, std::nullopt)));
  EXPECT_THAT(ParseXidRecord("4,1,0,-;NVRM: Xid (PCI:0000:01:00 GPU-I:05): 94, pid=7, Contained"),
              Optional(FieldsAre(0, "0000:01:00.0", 94, 7)));
}

TEST(XidRecord, CannotBeForgedByAProgram) {
  EXPECT_FALSE(ParseXidRecord("12,1,0,-;NVRM: Xid (PCI:0000:3b:00): 79, pid=1"));
  EXPECT_FALSE(ParseXidRecord("6,1,0,-;x;NVRM: Xid (PCI:0000:3b:00): 79, [9]: segfault at 0"));
  EXPECT_FALSE(ParseXidRecord("4,1,0,-;NVRM: Xid (PCI:0000:3b:00): 123456, pid=1"));
}

TEST(XidLog, TellsTheBacklogFromNewsAndWaitsForAWholeRecord) {
  const testing::TempDirectory directory;
  const std::string path = directory.path() / "kmsg";
  XidLog log(path);
  EXPECT_FALSE(log.Read().ok());
  std::ofstream file(path);
  file << "4,1,0,-;NVRM: Xid (PCI:0000:3b:00): 13, a\n4,2,0,-;NVRM: Xid (PCI:0000:3b:00): 7"
       << std::flush;
  const auto code = [](int number) { return ::testing::Field(&XidMessage::code, number); };
  EXPECT_THAT(log.Read().value(), FieldsAre(ElementsAre(code(13)), true, false));
  file << "9, b\n SUBSYSTEM=pci\n" << std::flush;
  EXPECT_THAT(log.Read().value(), FieldsAre(ElementsAre(code(79)), false, false));
}

}  // namespace
}  // namespace batchsight::gpu
