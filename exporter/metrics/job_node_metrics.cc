#include "exporter/metrics/section.h"
#include "scrapers/model/job_on_node.h"

namespace batchsight {
namespace {

const Table<JobOnNode> kJobsOnNode(
    {{"job_id", Text(&JobOnNode::id)}},
    {
        {.name = "hpc_job_node_cpu_used_seconds_total",
         .help = "CPU time of the job on this node, including processes that have ended.",
         .type = MetricType::kCounter,
         .value = Field<&JobOnNode::cpu_used_seconds>},
        {.name = "hpc_job_node_cpus",
         .help = "Logical CPUs in the job's cpuset.",
         .value = Field<&JobOnNode::cpus>},
        {.name = "hpc_job_node_memory_used_bytes",
         .help = "Resident memory of the job, private and shared, without page cache.",
         .value = Field<&JobOnNode::memory_used_bytes>},
        {.name = "hpc_job_node_memory_shared_bytes",
         .help = "The part of the job's used memory that is shared memory or tmpfs.",
         .value = Field<&JobOnNode::memory_shared_bytes>},
        {.name = "hpc_job_node_memory_cache_bytes",
         .help = "Page cache charged to the job, which the kernel can reclaim.",
         .value = Field<&JobOnNode::memory_cache_bytes>},
        {.name = "hpc_job_node_memory_peak_bytes",
         .help = "Highest memory use of the job, as the kernel records it. It includes page cache.",
         .value = Field<&JobOnNode::memory_peak_bytes>},
        {.name = "hpc_job_node_memory_limit_bytes",
         .help = "Memory limit of the job's cgroup, if it has one.",
         .value = Field<&JobOnNode::memory_limit_bytes>},
        {.name = "hpc_job_node_swap_bytes",
         .help = "Swap space that the job uses.",
         .value = Field<&JobOnNode::swap_bytes>},
        {.name = "hpc_job_node_oom_kills_total",
         .help = "Processes of the job that the out-of-memory killer has killed.",
         .type = MetricType::kCounter,
         .value = Field<&JobOnNode::oom_kills>},
        {.name = "hpc_job_node_read_bytes_total",
         .help = "Bytes that the job has read from block devices. Network file systems are not "
                 "counted.",
         .type = MetricType::kCounter,
         .value = Field<&JobOnNode::read_bytes>},
        {.name = "hpc_job_node_written_bytes_total",
         .help = "Bytes that the job has written to block devices.",
         .type = MetricType::kCounter,
         .value = Field<&JobOnNode::written_bytes>},
        {.name = "hpc_job_node_processes",
         .help = "Processes in the job's cgroups, the scheduler's own helpers included.",
         .value = Field<&JobOnNode::processes>},
    });

void WriteJobNodeSection(const View& view, Page& page) {
  if (const auto* jobs = view.snapshot.jobs_on_node.get()) page.Write(kJobsOnNode, *jobs);
}

}  // namespace

Section JobOnNodeSection() {
  return {"Jobs on a node",
          "From the [node role](node.md). `job_id` is the id that the node knows; the "
          "`hpc:job_node_*` rules map it to that of `hpc_job_info`.",
          {&kJobsOnNode},
          WriteJobNodeSection};
}

}  // namespace batchsight
