#include "scrapers/gridengine/accounting.h"

#include <map>

#include "tests/scrapers/gridengine/replies.h"

namespace batchsight::gridengine {
namespace {

using enum Outcome;

Parsed<FinishedJob> Read(std::string_view text) { return ParseAccounting(text, LabConsumables()); }
Parsed<FinishedJob> ReadAlone(std::string_view text) { return ParseAccounting(text, {{}, {}}); }

TEST(GridEngineAccounting, CountsEachFinishedTaskOnce) {
  const Parsed<FinishedJob> parsed = Read(Capture("accounting"));
  EXPECT_EQ(parsed.skipped, 0);
  ASSERT_EQ(parsed.records.size(), 13);
  std::map<std::string, Outcome> outcomes;
  for (const FinishedJob& job : parsed.records) {
    if (job.part.empty()) outcomes[job.id] = job.outcome;
  }
  EXPECT_EQ(outcomes, (decltype(outcomes){{"1", kCompleted},
                                          {"4_2", kCompleted},
                                          {"4_4", kCompleted},
                                          {"4_6", kCompleted},
                                          {"8", kCompleted},
                                          {"21", kCompleted},
                                          {"39", kCompleted},
                                          {"2", kFailed},
                                          {"5", kFailed},
                                          {"3", kTimeout},
                                          {"6", kCancelled},
                                          {"31", kCancelled}}));

  const auto job = [&](const char* id) { return With(parsed.records, &FinishedJob::id, id); };
  EXPECT_EQ(job("21").part, "1.node1");
  EXPECT_EQ(job("21").cpu_seconds, 0.014111);
  EXPECT_EQ(job("21").resources.cpus, std::nullopt);
  EXPECT_EQ(job("2").exit_code, 3);
  EXPECT_EQ(job("2").owner, (Owner{.queue = "all.q",
                                   .user = "bob",
                                   .group = "science",
                                   .account = "grant-42",
                                   .project = "biology",
                                   .department = "defaultdepartment"}));
  EXPECT_EQ(job("3").signal, 9);
  EXPECT_EQ(job("8").resources.gpus, 1);
  EXPECT_EQ(job("8").peak_memory_bytes, std::nullopt);
  EXPECT_EQ(job("5").resources.memory_bytes, kGibibyte);
  EXPECT_EQ(job("1").resources.memory_bytes, 512 * kMebibyte);
  EXPECT_EQ(job("1").time_limit_seconds, 600);
  EXPECT_EQ(job("31").run_seconds, 71);
  EXPECT_EQ(job("39").name, "a<b>&c");
}

TEST(GridEngineAccounting, SkipsOnlyDamagedLines) {
  const Parsed<FinishedJob> parsed =
      Read("\xEF\xBB\xBF" + Edited(Capture("accounting"), ":done_gpu", "\r\n") + "{\"job\n");
  EXPECT_EQ(parsed.skipped, 3);
  EXPECT_EQ(parsed.records.size(), 12);
}

TEST(GridEngineAccounting, ReadsAJsonLineWithARawByteAndASoftRequest) {
  const FinishedJob job =
      Read(
          "{\"job_number\":7,\"owner\":\"bob\",\"job_name\":\"\xFC\",\"slots\":2,"
          R"("start_time":1700000000000000,"end_time":1700000010500000,"failed":100,"exit_status":137,)"
          R"("category":"-l h_vmem=1G -soft -l gpu=1","usage":{"usage":{"maxvmem":3e9}}})")
          .records.at(0);
  EXPECT_EQ(job.run_seconds, 10.5);
  EXPECT_EQ(job.resources.gpus, 0);
  EXPECT_EQ(job.outcome, kOutOfMemory);
}

TEST(GridEngineAccounting, KnowsRotatedFiles) {
  for (const char* name :
       {"accounting", "accounting.0.gz", "accounting.jsonl", "accounting-2026"}) {
    EXPECT_TRUE(IsAccountingFile(name)) << name;
  }
  EXPECT_FALSE(IsAccountingFile("reporting"));
}

TEST(GridEngineAccounting, ReadsUnivaMilliseconds) {
  PUBLIC_SAMPLE_OR_SKIP(early, "gridengine-public/uge-8.2.0.accounting");
  PUBLIC_SAMPLE_OR_SKIP(late, "gridengine-public/uge.accounting");
  const Parsed<FinishedJob> parsed = ReadAlone(early);
  EXPECT_EQ(parsed.skipped, 0);
  ASSERT_EQ(parsed.records.size(), 21 - 5);
  EXPECT_NEAR(parsed.records[1].run_seconds.value(), 9.801, 1e-5);
  const FinishedJob job = ReadAlone(late).records.at(1);
  EXPECT_EQ(job.end_time, 1652124460.193);
  EXPECT_EQ(job.resources.memory_bytes, 16 * kGibibyte);
  EXPECT_EQ(job.resources.gpus, std::nullopt) << "1 or 16: only the server knows";
  EXPECT_EQ(job.peak_memory_bytes, 668106752);
}

TEST(GridEngineAccounting, ReadsJsonLines) {
  PUBLIC_SAMPLE_OR_SKIP(early, "gridengine-public/ocs-9.0.10.accounting.jsonl");
  PUBLIC_SAMPLE_OR_SKIP(late, "gridengine-public/ocs-9.1.7.accounting.jsonl");
  EXPECT_NEAR(ReadAlone(early).records.at(0).run_seconds.value(), 3.004291, 1e-5);
  const Parsed<FinishedJob> parsed = ReadAlone(late);
  EXPECT_EQ(parsed.skipped, 0);
  ASSERT_EQ(parsed.records.size(), 4);
  EXPECT_EQ(parsed.records[0].outcome, kFailed);
  EXPECT_EQ(parsed.records[1].part, "1.node4");
  EXPECT_EQ(parsed.records[2].id, "239_4");
  EXPECT_EQ(parsed.records[2].cpu_seconds, 0.449807);
  EXPECT_EQ(parsed.records[3].outcome, kCancelled);
}

}  // namespace
}  // namespace batchsight::gridengine
