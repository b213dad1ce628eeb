#include "scrapers/pbs/resources.h"

#include <utility>

#include "scrapers/pbs/notation.h"
#include "scrapers/text/values.h"

namespace batchsight::pbs {
namespace {

// No request is a request for `usual`; one that cannot be read is unknown.
Amount CountOr(std::string_view text, double usual) {
  return text.empty() ? usual : ParseCount(text);
}

Resources TorqueRequest(const ResourceText& text) {
  if (text.nodes.empty()) {
    return {.cpus = CountOr(text.procs.empty() ? text.ncpus : text.procs, 1),
            .gpus = CountOr(text.ngpus, 0),
            .nodes = text.procs.empty() ? Amount(1) : std::nullopt};
  }
  const std::optional<NodeRequest> request = ParseNodeRequest(text.nodes);
  if (!request) return {};
  return {.cpus = request->cpus + ParseCount(text.procs).value_or(0),
          .gpus = request->gpus,
          .nodes = request->nodes};
}

// The server has summed the chunks of `select`.
Resources PbsRequest(const ResourceText& text) {
  return {.cpus = ParseCount(text.ncpus),
          .gpus = CountOr(text.ngpus, 0),
          .nodes = ParseCount(text.nodect)};
}

}  // namespace

Holding ReadResources(const ResourceText& text, Dialect dialect) {
  Resources resources = dialect == Dialect::kTorque ? TorqueRequest(text) : PbsRequest(text);
  Placement placement = ParsePlacement(text.exec_host);
  // In PBS a chunk that spans vnodes shows as "host/0*0".
  if (placement.slots > 0 && (dialect == Dialect::kTorque || !resources.cpus)) {
    resources.cpus = placement.slots;
  }
  if (!placement.hosts.empty()) resources.nodes = static_cast<double>(placement.hosts.size());
  if (const Amount gpus = ParsePlacement(text.exec_gpus).slots) resources.gpus = gpus;

  resources.memory_bytes = ParseSize(text.mem, dialect);
  if (!resources.memory_bytes && resources.cpus) {
    resources.memory_bytes = Times(ParseSize(text.pmem, dialect), *resources.cpus);
  }
  return {resources, std::move(placement.hosts)};
}

}  // namespace batchsight::pbs
