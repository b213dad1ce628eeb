#include "scrapers/slurm/sstat.h"

#include <gtest/gtest.h>

namespace batchsight::slurm {
namespace {

TEST(Sstat, AddsUpStepsAndLeavesOutAJobThatWasMeasuredInPart) {
  const auto parsed = ParseSstat(
      "JobID|NTasks|TRESUsageInTot\n"
      "1.extern|1|\n1.batch|1|cpu=00:01:00,mem=1024K\n1.0|4|cpu=1-00:00:00,mem=1024K\n"
      "2.batch|1|cpu=00:00:00\n2.0|4|\n3.batch|1|cpu=00:00:00\n",
      "sstat: error: problem getting step_layout for StepId=3.0\n");
  ASSERT_EQ(parsed.value().records.size(), 1);
  EXPECT_EQ(parsed->records[0].raw_id, "1");
  EXPECT_EQ(parsed->records[0].cpu_seconds, 86460);
  EXPECT_EQ(parsed->records[0].memory_bytes, 2 * kMebibyte);
  EXPECT_FALSE(ParseSstat("JobID|NTasks|TRESUsageInTot\n1.batch|1|cpu=00:0", "").ok());
}

}  // namespace
}  // namespace batchsight::slurm
