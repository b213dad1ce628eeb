#include "absl/container/flat_hash_map.h"
#include "exporter/metrics/capacity.h"
#include "exporter/metrics/section.h"
#include "re2/re2.h"

namespace batchsight {
namespace {

// A node and whatever else a table needs.
struct NodeFact {
  const Node* node;
  std::string_view first;
  std::string_view second;
  const GpuPool* pool = nullptr;
  double jobs = 0;
};

template <Amount GpuPool::*kMember>
Amount OfPool(const NodeFact& fact) {
  return fact.pool->*kMember;
}

const Label<Node> kNode{"node", Text(&Node::name)};
const Label<NodeFact> kNodeOfFact{
    "node", [](const NodeFact& f) -> std::string_view { return f.node->name; }};

const Table<Node> kNodeState(
    {kNode,
     {"state", [](const Node& n) { return Name(n.state); }},
     {"power", [](const Node& n) { return Name(n.power); }}},
    {{.name = "hpc_node_state",
      .help = "Always 1. The labels give the node's state and power state.",
      .value = One}});

const Table<Node> kNodeInfo({kNode,
                             {"native_state", Text(&Node::native_state)},
                             {"architecture", Text(&Node::architecture)},
                             {"model", Text(&Node::model)}},
                            {{.name = "hpc_node_info",
                              .help = "Always 1. The labels give the scheduler's own state for the "
                                      "node, and the node's architecture and model.",
                              .value = One}});

const Table<Node> kNodeReason({kNode, {"reason", Text(&Node::reason)}},
                              {{.name = "hpc_node_reason_info",
                                .help = "Why the node was taken out of service.",
                                .value = [](const Node& n) {
                                  return n.reason.empty() ? Amount() : 1;
                                }}});

const Table<Node> kNodeFigures(
    {kNode},
    {
        {.name = "hpc_node_reason_timestamp_seconds",
         .help = "When the node was taken out of service.",
         .value = Field<&Node::reason_time>},
        {.name = "hpc_node_boot_timestamp_seconds",
         .help = "When the node booted.",
         .value = Field<&Node::boot_time>},
        {.name = "hpc_node_cpus",
         .help = "The node's CPUs, or its job slots.",
         .value = Field<&Node::cpus>},
        {.name = "hpc_node_cpus_allocated",
         .help = "CPUs that jobs hold.",
         .value = Field<&Node::cpus_allocated>},
        {.name = "hpc_node_cpus_idle",
         .help = "CPUs that any job could have now.",
         .value = IdleCpus},
        {.name = "hpc_node_memory_bytes",
         .help = "The node's memory, as the scheduler reports it.",
         .value = Field<&Node::memory_bytes>},
        {.name = "hpc_node_memory_allocated_bytes",
         .help = "Memory that jobs hold.",
         .value = Field<&Node::memory_allocated_bytes>},
        {.name = "hpc_node_memory_free_bytes",
         .help = "Free memory, as the node reports it to the scheduler.",
         .value = Field<&Node::memory_free_bytes>},
        {.name = "hpc_node_swap_bytes",
         .help = "The node's swap space.",
         .value = Field<&Node::swap_bytes>},
        {.name = "hpc_node_swap_free_bytes",
         .help = "Free swap space.",
         .value = Field<&Node::swap_free_bytes>},
        {.name = "hpc_node_load1",
         .help = "Load average, as the node reports it to the scheduler.",
         .value = Field<&Node::load1>},
        {.name = "hpc_node_cpu_utilization_ratio",
         .help = "CPU use, as the node reports it to the scheduler.",
         .value = Field<&Node::cpu_utilization_ratio>},
        {.name = "hpc_node_paging_pages_per_second",
         .help = "Paging, as the node reports it to the scheduler.",
         .value = Field<&Node::pages_per_second>},
        {.name = "hpc_node_power_watts",
         .help = "Power, as the node reports it to the scheduler.",
         .value = Field<&Node::power_watts>},
        {.name = "hpc_node_cpu_factor",
         .help = "The node's CPU speed, relative to the site's reference host.",
         .value = Field<&Node::cpu_factor>},
        {.name = "hpc_node_processors",
         .help =
             "The node's hardware processors, on schedulers where hpc_node_cpus counts job slots.",
         .value = Field<&Node::processors>},
        {.name = "hpc_node_slots_running",
         .help = "Slots of running jobs.",
         .value = Field<&Node::slots_running>},
        {.name = "hpc_node_slots_system_suspended",
         .help = "Slots of jobs that the scheduler suspended.",
         .value = Field<&Node::slots_system_suspended>},
        {.name = "hpc_node_slots_user_suspended",
         .help = "Slots of jobs that a person suspended.",
         .value = Field<&Node::slots_user_suspended>},
        {.name = "hpc_node_slots_reserved",
         .help = "Slots kept for pending jobs or, in Grid Engine, for reservations.",
         .value = Field<&Node::slots_reserved>},
    });

const Table<NodeFact> kNodeGpus(
    {kNodeOfFact, {"model", Text(&NodeFact::first)}},
    {
        {.name = "hpc_node_gpus",
         .help = "The node's GPUs. Each MIG slice counts as one.",
         .value = OfPool<&GpuPool::total>},
        {.name = "hpc_node_gpus_allocated",
         .help = "GPUs that are allocated to jobs as whole GPUs.",
         .value = OfPool<&GpuPool::allocated>},
        {.name = "hpc_node_gpus_idle",
         .help = "GPUs that any job could have now.",
         .value = [](const NodeFact& f) { return IdlePart(*f.node, SpareGpus(*f.pool)); }},
        {.name = "hpc_node_gpu_shards",
         .help = "Shards into which the GPUs are divided.",
         .value = OfPool<&GpuPool::shards>},
        {.name = "hpc_node_gpu_shards_allocated",
         .help = "GPU shards that jobs hold.",
         .value = OfPool<&GpuPool::shards_allocated>},
    });

const Table<NodeFact> kNodeJobs(
    {kNodeOfFact},
    {{.name = "hpc_node_jobs",
      .help = "Unfinished jobs on the node, whether or not they are within the series limit.",
      .value = Field<&NodeFact::jobs>}});

const Table<NodeFact> kQueues({kNodeOfFact, {"queue", Text(&NodeFact::first)}},
                              {{.name = "hpc_node_queue_info",
                                .help = "1 for each queue that contains the node.",
                                .value = One}});

const Table<NodeFact> kHostGroups({kNodeOfFact,
                                   {"host_group", Text(&NodeFact::first)},
                                   {"kind", Text(&NodeFact::second)}},
                                  {{.name = "hpc_node_host_group_info",
                                    .help = "1 for each host group that contains the node.",
                                    .value = One}});

void WriteMemberships(const std::vector<Node>& nodes, const std::vector<HostGroupPattern>& patterns,
                      Page& page) {
  page.WriteEach(kQueues, [&](auto add) {
    for (const Node& node : nodes) {
      for (const std::string& queue : node.queues) add({&node, queue});
    }
  });
  page.WriteEach(kHostGroups, [&](auto add) {
    for (const Node& node : nodes) {
      for (const std::string& queue : node.queues) add({&node, queue, "queue"});
      for (const std::string& feature : node.features) add({&node, feature, "feature"});
      for (const std::string& group : node.host_groups) add({&node, group, "scheduler"});
      for (const auto& [group, pattern] : patterns) {
        if (RE2::FullMatch(node.name, *pattern)) add({&node, group, "pattern"});
      }
    }
  });
}

void WriteJobCounts(const std::vector<Node>& nodes, const Workload& workload, Page& page) {
  absl::flat_hash_map<std::string_view, double> counts(nodes.size());
  for (const JobRow& row : workload.all()) {
    if (row.job->state == JobState::kFinished) continue;
    for (const std::string& node : row.job->nodes) ++counts[node];
  }
  page.WriteEach(kNodeJobs, [&](auto add) {
    for (const Node& node : nodes) add({.node = &node, .jobs = counts[node.name]});
  });
}

void WriteNodeSection(const View& view, Page& page) {
  const std::vector<Node>* nodes = view.snapshot.nodes.get();
  if (nodes == nullptr) return;
  for (const Table<Node>* table : {&kNodeState, &kNodeInfo, &kNodeReason, &kNodeFigures})
    page.Write(*table, *nodes);
  page.WriteEach(kNodeGpus, [&](auto add) {
    for (const Node& node : *nodes) {
      for (const GpuPool& pool : node.gpus)
        add({.node = &node, .first = pool.model, .pool = &pool});
    }
  });
  if (view.workload != nullptr) WriteJobCounts(*nodes, *view.workload, page);
  WriteMemberships(*nodes, view.options.host_groups, page);
}

}  // namespace

Section NodeSection() {
  return {"Nodes",
          "Each node appears once, even if it is in several queues. A node that is off or does not "
          "respond has no series for load or free memory.\n\n"
          "- `state`: `up`, `draining`, `drained`, `down`, `maintenance`, `unknown`. `power`: "
          "`on`, `off`, `starting`, `stopping`.\n"
          "- `kind` of host group: `queue`, `feature`, `scheduler` (the scheduler's own groups), "
          "`pattern` (from the configuration).",
          {&kNodeState, &kNodeInfo, &kNodeReason, &kNodeFigures, &kNodeGpus, &kNodeJobs, &kQueues,
           &kHostGroups},
          WriteNodeSection};
}

}  // namespace batchsight
