#include <algorithm>
#include <array>

#include "exporter/metrics/capacity.h"
#include "exporter/metrics/section.h"

namespace batchsight {
namespace {

using enum Combine;

constexpr std::array<std::string_view, 5> kStatuses = {"allocated", "idle", "reserved",
                                                       "unavailable", "powered_off"};

// The part of one node that has one status.
struct Slice {
  const Node* node;
  std::string_view status;
  const GpuPool* pool = nullptr;

  Amount Pick(Amount allocated, Amount spare) const {
    if (status == "allocated") return allocated;
    if (status == SpareStatus(*node)) return spare;
    return spare ? Amount(0) : std::nullopt;
  }
};

Amount Plus(Amount amount, Amount extra) {
  return amount ? Amount(*amount + extra.value_or(0)) : std::nullopt;
}

Amount Nodes(const Slice& slice) {
  const bool busy = slice.node->cpus_allocated > 0;
  return slice.Pick(busy ? 1 : 0, busy ? 0 : 1);
}

Amount Cpus(const Slice& slice) {
  const Node& node = *slice.node;
  const Amount spare = SpareCpus(node);
  if (spare && SpareStatus(node) == "idle") {
    if (slice.status == "idle") return IdleCpus(node);
    if (slice.status == "reserved") return *spare - IdleCpus(node).value_or(0);
  }
  // Suspended jobs and oversubscription can put more on a node than it has.
  const Amount usable =
      node.cpus ? *node.cpus - node.cpus_withheld.value_or(0) : node.cpus_allocated;
  const Amount cpus = slice.Pick(std::min(node.cpus_allocated, usable), spare);
  return slice.status == "unavailable" ? Plus(cpus, slice.node->cpus_withheld) : cpus;
}

Amount MemoryBytes(const Slice& slice) {
  const Node& node = *slice.node;
  const Amount bytes = slice.Pick(node.memory_allocated_bytes, SpareMemoryBytes(node));
  return slice.status == "unavailable" ? Plus(bytes, node.memory_withheld_bytes) : bytes;
}

const Table<Slice> kClusterCapacity(
    {{"status", Text(&Slice::status)}},
    {
        {.name = "hpc_capacity_nodes",
         .help = "The cluster's nodes, by status. A node with any job counts as allocated.",
         .combine = kSum,
         .value = Nodes},
        {.name = "hpc_capacity_cpus",
         .help = "The cluster's CPUs, by status.",
         .combine = kSum,
         .value = Cpus},
        {.name = "hpc_capacity_memory_bytes",
         .help = "The cluster's memory, by status. Only nodes where the scheduler allocates memory "
                 "count.",
         .combine = kSum,
         .value = MemoryBytes},
    });

const Table<Slice> kGpuCapacity(
    {{"status", Text(&Slice::status)},
     {"model", [](const Slice& s) -> std::string_view { return s.pool->model; }}},
    {
        {.name = "hpc_capacity_gpus",
         .help = "The cluster's GPUs, by status. A GPU that is in use through shards counts as "
                 "allocated.",
         .combine = kSum,
         .value =
             [](const Slice& s) {
               return s.Pick(Plus(s.pool->allocated, s.pool->shared), SpareGpus(*s.pool));
             }},
    });

void WriteCapacitySection(const View& view, Page& page) {
  const std::vector<Node>* nodes = view.snapshot.nodes.get();
  if (nodes == nullptr) return;
  page.WriteGrouped<std::string_view>(kClusterCapacity, [&](auto add) {
    for (const std::string_view status : kStatuses) {
      for (const Node& node : *nodes) add(status, {&node, status});
    }
  });
  page.WriteEach(kGpuCapacity, [&](auto add) {
    for (const std::string_view status : kStatuses) {
      for (const Node& node : *nodes) {
        for (const GpuPool& pool : node.gpus) add({&node, status, &pool});
      }
    }
  });
}

}  // namespace

Section CapacitySection() {
  return {"Capacity",
          "These metrics cover the whole cluster, and count each node once. `status` is "
          "`allocated`, `idle` (any job could have it now), `reserved`,\n"
          "`unavailable` (on a node that is not up, or not offered to jobs) or `powered_off` (also "
          "while it starts or stops).",
          {&kClusterCapacity, &kGpuCapacity},
          WriteCapacitySection};
}

}  // namespace batchsight
