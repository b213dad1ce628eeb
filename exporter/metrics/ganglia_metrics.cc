#include <map>
#include <memory>
#include <set>
#include <string>

#include "exporter/metrics/section.h"
#include "scrapers/model/ganglia_host.h"
#include "scrapers/model/node_names.h"
#include "scrapers/text/strings.h"

namespace batchsight {
namespace {

struct GangliaRow {
  std::string_view node;
  Amount value;
  std::string_view metric;
  std::string_view unit;
};

const Table<GangliaRow> kHeartbeats(
    {{"node", Text(&GangliaRow::node)}},
    {{.name = "hpc_host_ganglia_up",
      .help = "1 if the host reports to Ganglia, 0 if Ganglia considers it down.",
      .value = Field<&GangliaRow::value>}});

const Table<GangliaRow> kCustomValues(
    {{"node", Text(&GangliaRow::node)},
     {"metric", Text(&GangliaRow::metric)},
     {"unit", Text(&GangliaRow::unit)}},
    {{.name = "hpc_host_ganglia_value",
      .help = "A number from gmetric or a gmond module, in the sender's own unit.",
      .value = Field<&GangliaRow::value>}});

// The scheduler's name for each host: that of the node with the same name or address or, unless
// another live host has the same short name, of the node that differs in its domain. Any other host
// keeps Ganglia's name.
std::vector<std::string> NamesOfHosts(const std::vector<GangliaHost>& hosts,
                                      const std::vector<Node>& nodes) {
  const NodeNames listed(nodes);
  std::set<std::string> whole_names;
  for (const Node& node : nodes) whole_names.insert({Lower(node.name), Lower(node.address)});
  std::map<std::string, int> live_namesakes;
  for (const GangliaHost& host : hosts)
    live_namesakes[Lower(ShortHostName(host.host.node))] += host.up ? 1 : 0;

  std::vector<std::string> names;
  for (const GangliaHost& host : hosts) {
    const std::string& own = host.host.node;
    std::string_view node = listed.Find(own);
    if (node.empty()) node = listed.FindInAnyDomain(own);
    const bool is_certain = whole_names.contains(Lower(own)) ||
                            live_namesakes[Lower(ShortHostName(own))] == (host.up ? 1 : 0);
    names.emplace_back(is_certain && !node.empty() ? node : own);
  }
  return names;
}

void WriteGangliaSection(const View& view, Page& page) {
  const auto* hosts = view.snapshot.ganglia_hosts.get();
  if (hosts == nullptr) return;
  const auto* nodes = view.snapshot.nodes.get();
  const std::vector<std::string> names =
      nodes ? NamesOfHosts(*hosts, *nodes) : NamesOfHosts(*hosts, {});

  std::vector<Host> live;
  std::map<std::string_view, bool> up;
  std::vector<GangliaRow> values;
  for (size_t i = 0; i < hosts->size(); ++i) {
    const GangliaHost& host = (*hosts)[i];
    up[names[i]] |= host.up;
    if (host.up) live.emplace_back(host.host).node = names[i];
    for (const CustomValue& custom : host.custom_values)
      values.push_back({names[i], custom.value, custom.name, custom.unit});
  }
  const Snapshot renamed = Snapshot::Of(std::move(live));
  HostSection().write({renamed, nullptr, view.health, view.options}, page);
  page.WriteEach(kHeartbeats, [&](auto add) {
    for (const auto& [node, is_up] : up) add({.node = node, .value = is_up ? 1 : 0});
  });
  page.Write(kCustomValues, values);
}

}  // namespace

Section GangliaSection() {
  return {"Ganglia",
          "With [`--ganglia.address`](ganglia.md), the exporter serves these metrics in addition "
          "to those of [hosts](#hosts).",
          {&kHeartbeats, &kCustomValues},
          WriteGangliaSection};
}

}  // namespace batchsight
