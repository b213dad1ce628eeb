// Inputs written for these tests, in the forms of the samples that are kept beside the checkout.

#include <cmath>

#include "absl/strings/str_replace.h"
#include "gtest/gtest.h"
#include "scrapers/slurm_rest/parsers.h"
#include "tests/scrapers/slurm/replies.h"

namespace batchsight::slurm_rest {
namespace {

using slurm::Clean;
using slurm::kUtc;

// Spells <7> as a number and <> as its absence: bare in v0.0.38, and in an object later.
std::string WithNumbers(const std::string& text, bool is_bare = false) {
  if (is_bare) return absl::StrReplaceAll(text, {{"<>", "null"}, {"<", ""}, {">", ""}});
  return absl::StrReplaceAll(text, {{"<>", R"({"set":false,"infinite":false,"number":0})"},
                                    {"<", R"({"set":true,"infinite":false,"number":)"},
                                    {">", "}"}});
}

TEST(SlurmRestWrittenSamples, Jobs) {
  const std::string text = R"json({"jobs":[
    {"job_id":1,"job_state":["RUNNING"],"user_name":"ann","array_job_id":<0>,"array_task_id":<>,
     "cpus":<6>,"node_count":<2>,"nodes":"k[1-2]","submit_time":<50>,"start_time":<60>,
     "time_limit":<5>,"gres_detail":["gpu:l4:1(IDX:0),gpu:t4:2(IDX:1-2)","gpu:t4:1(IDX:0)"]},
    {"job_id":2,"job_state":"PENDING","user_name":"","user_id":1002,"state_reason":"Resources",
     "array_job_id":<2>,"array_task_id":<>,"array_task_string":"1-9:2","start_time":<0>,
     "cpus":<4>,"node_count":<1>,"tasks":<4>,"tres_per_task":"gres/gpu:2"},
    {"job_id":3,"job_state":["TIMEOUT"],"array_job_id":<2>,"array_task_id":<0>,"nodes":"k1",
     "start_time":<60>,"end_time":<360>,"tres_alloc_str":"cpu=1,mem=2G,node=1,gres/gpu=1"}]
})json";
  for (const bool is_bare : {true, false}) {
    const std::vector<Job> jobs = Clean(ParseJobs(WithNumbers(text, is_bare), kUtc));
    ASSERT_EQ(jobs.size(), 3);
    EXPECT_EQ(jobs[0].state, JobState::kRunning);
    EXPECT_EQ(jobs[0].resources.cpus, 6);
    EXPECT_EQ(jobs[0].resources.gpus, 4);
    EXPECT_EQ(jobs[0].submit_time, 50);
    EXPECT_EQ(jobs[0].time_limit_seconds, 300);
    EXPECT_EQ(jobs[1].id.str() + " " + jobs[1].owner->user, "2_* 1002");
    EXPECT_EQ(jobs[1].tasks, 5);
    EXPECT_EQ(jobs[1].resources.gpus, 8);
    EXPECT_EQ(jobs[1].start_time, std::nullopt);
    EXPECT_EQ(jobs[2].id, "2_0");
    EXPECT_EQ(jobs[2].run_seconds, 300);
    EXPECT_EQ(jobs[2].resources.memory_bytes, 2 * kGibibyte);
  }
}

TEST(SlurmRestWrittenSamples, AnArrayThatIsCutShortWarns) {
  const Parsed<Job> jobs = ParseJobs(R"({"jobs":[{"job_id":4,"job_state":"PENDING",
    "array_job_id":4,"array_task_string":"1,3,5,1..."}]})",
                                     kUtc)
                               .value();
  EXPECT_EQ(jobs.records.at(0).tasks, 3);
  EXPECT_NE(jobs.warning.find("array 4"), std::string::npos);
}

TEST(SlurmRestWrittenSamples, Nodes) {
  const std::vector<Node> nodes = Clean(ParseNodes(WithNumbers(R"json({"nodes":[
    {"name":"k1","state":["MIXED","DRAIN"],"cpus":8,"alloc_cpus":2,"real_memory":900,
     "alloc_memory":300,"free_mem":<500>,"cpu_load":150,"reason":"fan","reason_changed_at":<70>,
     "gres":"gpu:l4:1,gpu:t4:4","gres_used":"gpu:l4:0(IDX:N/A),gpu:t4:3(IDX:1-3)"},
    {"name":"k2","state":["DOWN","NOT_RESPONDING"],"cpus":8,"free_mem":<>,"cpu_load":0},
    {"name":"k3","state":["IDLE","PLANNED"],"cpus":8,"energy":{"current_watts":<240>}},
    {"name":"k4","state":"allocated","state_flags":["DRAIN"],"cpus":8,"alloc_cpus":2},
    {"name":"k5","state":"idle","state_flags":["CLOUD","POWERED_DOWN"],"cpus":8}]
})json")));
  ASSERT_EQ(nodes.size(), 5);
  EXPECT_EQ(nodes[0].state, NodeState::kDraining);
  EXPECT_EQ(nodes[0].load1, 1.5);
  EXPECT_EQ(nodes[0].memory_free_bytes, 500 * kMebibyte);
  EXPECT_EQ(nodes[0].memory_allocated_bytes, 300 * kMebibyte);
  EXPECT_EQ(nodes[0].reason_time, 70);
  EXPECT_EQ(nodes[0].gpus.at(1).allocated, 3);
  EXPECT_EQ(nodes[1].state, NodeState::kDown);
  EXPECT_FALSE(nodes[1].load1 || nodes[1].memory_free_bytes);
  EXPECT_EQ(nodes[2].state, NodeState::kUp);
  EXPECT_EQ(nodes[2].power_watts, 240);
  EXPECT_EQ(nodes[3].power_watts, std::nullopt);
  EXPECT_EQ(nodes[3].native_state, "MIXED+DRAIN");
  EXPECT_EQ(nodes[4].power, Power::kOff);
}

TEST(SlurmRestWrittenSamples, Partitions) {
  const Queue queue = Clean(ParsePartitions(WithNumbers(R"({"partitions":[{"name":"p",
    "partition":{"state":["DRAIN"]},"priority":{"tier":2},"defaults":{"time":<>},
    "maximums":{"time":<90>,"nodes":<3>,"partition_memory_per_cpu":<100>}}]})")))
                          .at(0);
  EXPECT_TRUE(!queue.accepts_jobs && queue.starts_jobs);
  EXPECT_EQ(queue.priority, 2);
  EXPECT_EQ(queue.time_limit_seconds, 5400);
  EXPECT_EQ(queue.default_time_limit_seconds, std::nullopt);
  EXPECT_EQ(queue.max_nodes_per_job, 3);
  EXPECT_EQ(queue.max_memory_per_cpu_bytes, 100 * kMebibyte);
}

TEST(SlurmRestWrittenSamples, FinishedJobs) {
  const std::vector<FinishedJob> jobs = Clean(ParseFinishedJobs(WithNumbers(R"({"jobs":[
    {"job_id":1,"state":{"current":["RUNNING"]},"time":{"start":60,"end":0}},
    {"job_id":2,"state":{"current":["COMPLETED"]},"nodes":"k1","user":"ann",
     "array":{"job_id":0,"task_id":<>},"time":{"start":60,"end":90,"elapsed":30,"limit":<2>},
     "exit_code":{"status":["SUCCESS"],"return_code":<0>,"signal":{"id":<>,"name":""}},
     "tres":{"allocated":[{"type":"cpu","name":"","count":3}]},
     "steps":[{"time":{"total":{"seconds":0,"microseconds":0}},
               "tres":{"requested":{"total":[]}}}]}]})")));
  ASSERT_EQ(jobs.size(), 1);
  EXPECT_EQ(jobs[0].id, "2");
  EXPECT_EQ(jobs[0].exit_code, 0);
  EXPECT_EQ(jobs[0].resources.cpus, 3);
  EXPECT_EQ(jobs[0].time_limit_seconds, 120);
  EXPECT_EQ(jobs[0].cpu_seconds, std::nullopt) << "no usage was gathered";
}

TEST(SlurmRestWrittenSamples, StatisticsSharesAndQos) {
  const SchedulerStats stats = Clean(ParseDiagnostics(WithNumbers(R"({"statistics":{
    "server_thread_count":2,"req_time_start":<40>,"jobs_submitted":6,"schedule_cycle_total":9,
    "rpcs_by_user":[{"user":"ann","count":4,"total_time":20}]}})")))
                                   .at(0);
  EXPECT_EQ(stats.reset_time, 40);
  EXPECT_EQ(stats.jobs_submitted, 6);
  EXPECT_EQ(stats.cycles.at(0).cycles, 9);
  EXPECT_EQ(stats.rpcs_by_user.at(0).count, 4);

  const std::vector<Share> shares = Clean(ParseShares(WithNumbers(R"({"shares":{"shares":[
    {"name":"root","parent":"","type":["ASSOCIATION"]},
    {"name":"ann","parent":"root","type":["USER"],"shares":<3>,"usage_normalized":<0>,
     "fairshare":{"factor":0.25,"level":Infinity}}]}})")));
  EXPECT_EQ(shares.at(1).account + " " + shares.at(1).user, "root ann");
  EXPECT_EQ(shares[1].shares, 3);
  EXPECT_TRUE(std::isinf(shares[1].level_factor.value()));
  EXPECT_TRUE(Clean(ParseQosBudgets(R"({"qos":[{"name":"normal",
    "limits":{"max":{"tres":{"minutes":{"total":[]}}}}}]})"))
                  .empty());
}

TEST(SlurmRestWrittenSamples, ErrorsAndMetadata) {
  const auto failure = [](const std::string& number) {
    return ParseJobs(R"({"jobs":[],"errors":[{"error":"no","error_number":)" + number + "}]}", kUtc)
        .status();
  };
  EXPECT_TRUE(absl::IsUnauthenticated(failure("1007")));
  EXPECT_TRUE(absl::IsUnavailable(failure("2017")));
  const ServerInfo info =
      ParseServerInfo(R"({"meta":{"slurm":{"release":"25.11.1","cluster":"north"}}})").value();
  EXPECT_EQ(info.release + " " + info.cluster, "25.11.1 north");
}

}  // namespace
}  // namespace batchsight::slurm_rest
