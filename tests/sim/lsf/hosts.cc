#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <vector>

#include "absl/strings/str_replace.h"
#include "tests/sim/lsf/commands.h"

namespace batchsight::sim::lsf {
namespace {

// A cloud host is known to LSF only while it is on.
void ForEachHost(const Cluster& cluster,
                 const std::function<void(const Machine&, const NodeStatus&)>& visit) {
  for (size_t i = 0; i < cluster.nodes.size(); ++i) {
    const NodeStatus& node = cluster.nodes[i];
    if (node.power == Power::kOn || node.power == Power::kStarting)
      visit(cluster.layout.machines[i], node);
  }
}

std::string_view HostStatus(const Machine& machine, const NodeStatus& node) {
  if (!node.Reports()) return "unavail";
  if (node.restriction == Restriction::kDrain) return "closed_Adm";
  return node.cpus == machine.hardware->cpus ? "closed_Full" : "ok";
}

}  // namespace

void PrintHosts(const Cluster& cluster) {
  std::vector<std::string> records;
  ForEachHost(cluster, [&](const Machine& machine, const NodeStatus& node) {
    records.push_back(fmt::format(
        R"("HOST_NAME":"{0}","STATUS":"{1}","MAX":"{2}","NJOBS":"{3}","RUN":"{3}","SSUSP":"0",)"
        R"("USUSP":"0","RSV":"0","NGPUS":"{4}","NGPUS_ALLOC":"{5}")",
        machine.name, HostStatus(machine, node), machine.hardware->cpus, node.cpus,
        machine.hardware->gpus, node.gpus));
  });
  PrintRecords("bhosts", records);
}

void PrintLoad(const Cluster& cluster) {
  fmt::print("HOST_NAME status r15s r1m r15m ut pg ls it tmp swp mem\n");
  ForEachHost(cluster, [](const Machine& machine, const NodeStatus& node) {
    if (!node.Reports()) return fmt::print("{} unavail\n", machine.name);
    const Hardware& hardware = *machine.hardware;
    fmt::print("{0} ok {1:.1f} {1:.1f} {1:.1f} {2:.0f}% {3:.1f} 0 60 800G {4}M {5}G\n",
               machine.name, node.load, 100 * node.load / hardware.cpus, node.load / 40,
               8192 - node.memory_gib * 2, hardware.memory_gib - 3 - node.memory_gib / 2);
  });
}

void PrintHardware(const Cluster& cluster) {
  fmt::print("HOST_NAME type model cpuf ncpus maxmem maxswp server RESOURCES\n");
  ForEachHost(cluster, [](const Machine& machine, const NodeStatus&) {
    const Hardware& hardware = *machine.hardware;
    const bool is_xeon = hardware.features.starts_with("xeon");
    fmt::print("{} X86_64 {} {} {} {}G 8G {} ({})\n", machine.name, is_xeon ? "Xeon" : "EPYC",
               is_xeon ? 12.5 : 15, hardware.cpus, hardware.memory_gib,
               hardware.cloud ? "Dyn" : "Yes",
               absl::StrReplaceAll(std::string(hardware.features), {{",", " "}}));
  });
}

void PrintHostGroups(const Cluster& cluster) {
  std::map<std::string_view, std::string> members;
  for (const Machine& machine : cluster.layout.machines)
    members[machine.hardware->prefix] += machine.name + " ";
  fmt::print("GROUP_NAME HOSTS GROUP_ADMIN\n");
  for (const auto& [prefix, names] : members) fmt::print("{}_hosts {}( - )\n", prefix, names);
}

}  // namespace batchsight::sim::lsf
