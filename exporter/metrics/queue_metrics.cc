#include <set>

#include "exporter/metrics/capacity.h"
#include "exporter/metrics/section.h"
#include "scrapers/model/queue.h"

namespace batchsight {
namespace {

using enum Combine;

// A node in a queue, or a stand-in of no nodes so that an empty queue shows zeros.
struct Member {
  std::string_view queue;
  const Node* node;
  double nodes = 1;
  bool starts_jobs = true;

  Amount IfOpen(Amount idle) const { return starts_jobs ? idle : 0; }
};

Amount SumOverGpus(const Member& member, Amount (*value)(const Node&, const GpuPool&)) {
  double sum = 0;
  for (const GpuPool& pool : member.node->gpus) {
    const Amount part = value(*member.node, pool);
    if (!part) return std::nullopt;
    sum += *part;
  }
  return sum;
}

template <Amount Node::*kMember>
Amount OfNode(const Member& member) {
  return member.nodes == 0 ? Amount() : member.node->*kMember;
}

const Label<Queue> kQueue{"queue", Text(&Queue::name)};

const Table<Queue> kQueueInfo({kQueue, {"native_state", Text(&Queue::native_state)}},
                              {{.name = "hpc_queue_info",
                                .help = "1 for each queue, with the scheduler's own state for it.",
                                .value = One}});

const Table<Queue> kSettings({kQueue},
                             {
                                 {.name = "hpc_queue_accepts_jobs",
                                  .help = "1 if jobs can be submitted to the queue.",
                                  .value = Field<&Queue::accepts_jobs>},
                                 {.name = "hpc_queue_starts_jobs",
                                  .help = "1 if jobs in the queue can start.",
                                  .value = Field<&Queue::starts_jobs>},
                                 {.name = "hpc_queue_default",
                                  .help = "1 for the default queue.",
                                  .value = Field<&Queue::is_default>},
                                 {.name = "hpc_queue_priority",
                                  .help = "The queue's priority, on the scheduler's own scale.",
                                  .value = Field<&Queue::priority>},
                                 {.name = "hpc_queue_time_limit_seconds",
                                  .help = "The longest time that a job may ask for.",
                                  .value = Field<&Queue::time_limit_seconds>},
                                 {.name = "hpc_queue_default_time_limit_seconds",
                                  .help = "The time limit of a job that does not ask for one.",
                                  .value = Field<&Queue::default_time_limit_seconds>},
                                 {.name = "hpc_queue_min_nodes_per_job",
                                  .help = "The fewest nodes that a job may ask for.",
                                  .value = Field<&Queue::min_nodes_per_job>},
                                 {.name = "hpc_queue_max_nodes_per_job",
                                  .help = "The most nodes that a job may ask for.",
                                  .value = Field<&Queue::max_nodes_per_job>},
                                 {.name = "hpc_queue_max_cpus_per_node",
                                  .help = "The most CPUs of one node that the queue may use.",
                                  .value = Field<&Queue::max_cpus_per_node>},
                                 {.name = "hpc_queue_max_memory_per_node_bytes",
                                  .help = "The most memory that a job may have on a node.",
                                  .value = Field<&Queue::max_memory_per_node_bytes>},
                                 {.name = "hpc_queue_max_memory_per_cpu_bytes",
                                  .help = "The most memory that a job may have for each CPU.",
                                  .value = Field<&Queue::max_memory_per_cpu_bytes>},
                                 {.name = "hpc_queue_max_slots",
                                  .help = "The most job slots that the queue may use.",
                                  .value = Field<&Queue::max_slots>},
                                 {.name = "hpc_queue_slots_running",
                                  .help = "Slots of running jobs, by the scheduler's own count.",
                                  .value = Field<&Queue::slots_running>},
                                 {.name = "hpc_queue_slots_pending",
                                  .help = "Slots of pending jobs, by the scheduler's own count.",
                                  .value = Field<&Queue::slots_pending>},
                                 {.name = "hpc_queue_slots_suspended",
                                  .help = "Slots of suspended jobs, by the scheduler's own count.",
                                  .value = Field<&Queue::slots_suspended>},
                             });

const Table<Member> kQueueCapacity(
    {{"queue", Text(&Member::queue)}},
    {
        {.name = "hpc_queue_nodes",
         .help = "Nodes in the queue.",
         .combine = kSum,
         .value = Field<&Member::nodes>},
        {.name = "hpc_queue_nodes_idle",
         .help = "Nodes that hold no job and could take one now.",
         .combine = kSum,
         .value =
             [](const Member& m) {
               return m.IfOpen(IdlePart(*m.node, m.node->cpus_allocated == 0 ? 1 : 0));
             }},
        {.name = "hpc_queue_nodes_unavailable",
         .help = "Nodes that are not up.",
         .combine = kSum,
         .value = [](const Member& m) -> Amount {
           return m.node->state == NodeState::kUp ? 0 : m.nodes;
         }},
        {.name = "hpc_queue_cpus",
         .help = "CPUs of the queue's nodes.",
         .combine = kSum,
         .value = [](const Member& m) { return m.node->cpus; }},
        {.name = "hpc_queue_cpus_allocated",
         .help = "CPUs of the queue's nodes that jobs of any queue hold.",
         .combine = kSum,
         .value = [](const Member& m) { return m.node->cpus_allocated; }},
        {.name = "hpc_queue_cpus_idle",
         .help = "CPUs that a job could have now.",
         .combine = kSum,
         .value = [](const Member& m) { return m.IfOpen(IdleCpus(*m.node)); }},
        {.name = "hpc_queue_gpus",
         .help = "GPUs of the queue's nodes.",
         .combine = kSum,
         .value =
             [](const Member& m) {
               return SumOverGpus(m, [](const Node&, const GpuPool& pool) { return pool.total; });
             }},
        {.name = "hpc_queue_gpus_idle",
         .help = "GPUs that a job could have now.",
         .combine = kSum,
         .value =
             [](const Member& m) {
               return m.IfOpen(SumOverGpus(m, [](const Node& node, const GpuPool& pool) {
                 return IdlePart(node, SpareGpus(pool));
               }));
             }},
        {.name = "hpc_queue_memory_bytes",
         .help = "Memory of the queue's nodes.",
         .combine = kSum,
         .value = OfNode<&Node::memory_bytes>},
        {.name = "hpc_queue_smallest_node_cpus",
         .help = "The fewest CPUs that any node of the queue has.",
         .combine = kMin,
         .value = OfNode<&Node::cpus>},
        {.name = "hpc_queue_largest_node_cpus",
         .help = "The most CPUs that any node of the queue has.",
         .combine = kMax,
         .value = OfNode<&Node::cpus>},
        {.name = "hpc_queue_smallest_node_memory_bytes",
         .help = "The least memory that any node of the queue has.",
         .combine = kMin,
         .value = OfNode<&Node::memory_bytes>},
        {.name = "hpc_queue_largest_node_memory_bytes",
         .help = "The most memory that any node of the queue has.",
         .combine = kMax,
         .value = OfNode<&Node::memory_bytes>},
    });

void WriteQueueSection(const View& view, Page& page) {
  const std::vector<Queue>* queues = view.snapshot.queues.get();
  if (queues != nullptr) {
    page.Write(kQueueInfo, *queues);
    page.Write(kSettings, *queues);
  }
  const std::vector<Node>* nodes = view.snapshot.nodes.get();
  if (nodes == nullptr) return;
  page.WriteEach(kQueueCapacity, [&](auto add) {
    std::set<std::string_view> with_nodes;
    std::set<std::string_view> stopped;
    for (size_t i = 0; queues != nullptr && i < queues->size(); ++i) {
      if (!(*queues)[i].starts_jobs) stopped.insert((*queues)[i].name);
    }
    for (const Node& node : *nodes) {
      for (const std::string& queue : node.queues) {
        add({queue, &node, 1, !stopped.contains(queue)});
        with_nodes.insert(queue);
      }
    }
    // If no node names a queue, membership is unknown rather than empty.
    if (queues == nullptr || with_nodes.empty()) return;
    const Node nothing{.cpus = 0, .cpus_allocated = 0};
    for (const Queue& queue : *queues) {
      if (!with_nodes.contains(queue.name)) add({queue.name, &nothing, 0});
    }
  });
}

}  // namespace

Section QueueSection() {
  return {"Queues",
          "In Slurm, a queue is called a partition. A limit that is not set has no series. Queues "
          "can share nodes, so never sum these\n"
          "over queues: use [capacity](#capacity). For waiting work, sum the [workload](#workload) "
          "by `queue`.",
          {&kQueueInfo, &kSettings, &kQueueCapacity},
          WriteQueueSection};
}

}  // namespace batchsight
