// Which GPUs are idle.
#include "tests/exporter/tracking/evidence_rig.h"

namespace batchsight::testing {
namespace {

using ::testing::ElementsAre;

TEST_F(EvidenceTest, AGpuThatNoProcessTouchesIsIdleThoughNoCardIsTiedToTheJob) {
  job_.resources.gpus = 1;
  first().gpus = {Card("0", 0), Card("1", 0.9, {"2"}), Card("2", 0), Card("3", 0)};
  ExpectThroughout(59, {});
  ExpectThroughout(2, {kIdle, kIdleGpu});
  EXPECT_EQ(IdleGpus(), 1);
  const JobUsage& usage = listing_.jobs.at(0).usage;
  EXPECT_EQ(usage.measured_gpu_seconds, 61 * 60);
  EXPECT_EQ(usage.measured_gpu_used_seconds, 0);
}

TEST_F(EvidenceTest, OfThreeGpusTheTwoThatItNeverTouchesAreIdle) {
  job_.resources.gpus = 3;
  first().gpus = {Card("0", 0.6, {"1"}), Card("1", 0), Card("2", 0), Card("3", 0)};
  Pass(61);
  EXPECT_THAT(Verdicts(), ElementsAre(kIdleGpu));
  EXPECT_EQ(IdleGpus(), 2);
  const MeasuredUse use = Summary().Measured();
  EXPECT_EQ(use.gpus_used, 1);
  EXPECT_NEAR(*use.gpu_used_seconds / *use.gpu_seconds, 0.2, 1e-6);
}

GpuEvidence WithActivity(GpuEvidence gpu, double activity) {
  gpu.activity = gpu.peak_activity = activity;
  return gpu;
}

TEST_F(EvidenceTest, OneBusyMultiprocessorOf132IsIdleAndWastefulButTheCardIsStillNeeded) {
  job_.resources.gpus = 3;
  first().job_cpus = 4;
  first().gpus = {WithActivity(Card("0", 1, {"1"}), 1.0 / 132),
                  WithActivity(Card("1", 1, {"1"}), 0.5), WithActivity(Card("2", 0, {"1"}), 0)};
  Pass(61);
  EXPECT_THAT(Verdicts(), ElementsAre(kIdleGpu));
  EXPECT_EQ(IdleGpus(), 2);
  EXPECT_NEAR(*Summary().use.gpu_used_seconds / *Summary().use.gpu_seconds, 0.16919, 1e-4);
  first().gpus[0] = WithActivity(Card("0", 0, {"1"}), 0);
  Restart();
  Pass(5);
  EXPECT_EQ(Summary().Measured().gpus_used, 2);
}

TEST_F(EvidenceTest, AMigSliceIsJudgedByItsActivity) {
  job_.resources.gpus = 2;
  first().job_cpus = 4;
  first().gpus = {WithActivity({.gpu = "0", .mig = "0", .jobs = {"1"}}, 1.3),
                  WithActivity({.gpu = "0", .mig = "1", .jobs = {"1"}}, 0)};
  Pass(61);
  EXPECT_EQ(IdleGpus(), 1);
  EXPECT_NEAR(*Summary().use.gpu_used_seconds / *Summary().use.gpu_seconds, 0.5, 1e-6);
}

TEST_F(EvidenceTest, ActivityThatStaysAtZeroBesideUtilisationIsNotBelieved) {
  job_.resources.gpus = 1;
  first().gpus = {WithActivity(Card("0", 0.9, {"1"}), 0)};
  ExpectThroughout(90, {});
}

TEST_F(EvidenceTest, ABusyCardThatNobodyIsKnownToHoldMayBeItsOwn) {
  job_.resources.gpus = 1;
  first().gpus = {Card("0", 0), Card("1", 0.9), Card("2", 0)};
  ExpectThroughout(90, {});
  EXPECT_EQ(Summary().use.gpu_seconds, Amount());
  first().gpus[1] = Card("1", 0);
  ExpectThroughout(59, {});
  ExpectThroughout(2, {kIdle, kIdleGpu});
}

TEST_F(EvidenceTest, SoMayOneThatIsTiedToAnIdThatTheSchedulerDoesNotList) {
  job_.resources.gpus = 1;
  first().gpus = {Card("0", 1, {"1.head"}), Card("1", 0)};
  ExpectThroughout(130, {});
}

TEST_F(EvidenceTest, UnusedTimeDoesNotAddUpAcrossALongGap) {
  job_.resources.gpus = 1;
  first().job_cpus = 4;
  first().gpus = {Card("0", 0)};
  Pass(50);
  first().reports = false;
  Pass(120);
  first().reports = true;
  ExpectThroughout(55, {});
}

TEST_F(EvidenceTest, ACardOnWhichItKeepsDataCountsAsUsed) {
  job_.resources.gpus = 2;
  first().gpus = {Card("0", 0, {"1"}), Card("1", 0, {"1"})};
  first().gpus[0].peak_memory_bytes = 30 * kGibibyte;
  Pass(5);
  EXPECT_EQ(Summary().use.gpus_used, 1);
}

TEST_F(EvidenceTest, AMigSliceIsNeverIdle) {
  job_.resources.gpus = 1;
  first().gpus = {Card("0", 0), {.gpu = "1", .mig = "0", .peak_memory_bytes = kMebibyte}};
  ExpectThroughout(130, {});
}

TEST_F(EvidenceTest, SlurmsOwnGpuFiguresCountOnceTheyAreKnownToWork) {
  has_prometheus_ = false;
  job_.resources.gpus = 1;
  listed_nodes_ = {{.name = "n1", .state = NodeState::kUp, .gpus = {{"a100", 4}}}};
  sample_ = {.gpus_busy = 0, .gpu_memory_bytes = 0};
  ExpectThroughout(180, {});
  sample_->gpus_busy = 0.8;
  ExpectThroughout(30, {});
  sample_->gpus_busy = 0;
  ExpectThroughout(60, {});
  Pass(20);
  EXPECT_THAT(Verdicts(), ElementsAre(kIdle, kIdleGpu));
  EXPECT_EQ(Summary().gpus_by, MeasuredBy::kScheduler);
}

}  // namespace
}  // namespace batchsight::testing
