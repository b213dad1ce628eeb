#include "exporter/pipeline/listed_nodes.h"

namespace batchsight {

void ListedNodes::Note(const std::vector<Node>& nodes) {
  auto names = std::make_shared<const NodeNames>(nodes);
  absl::flat_hash_map<std::string, Amount> cpus(nodes.size());
  for (const Node& node : nodes) {
    if (node.cpus > 0) cpus[node.name] = *node.cpus - node.cpus_withheld.value_or(0);
  }
  const std::lock_guard lock(mutex_);
  names_.swap(names);
  cpus_.swap(cpus);
  first_poll_.NoteEnded();
}

void ListedNodes::RespellName(std::string& name) const {
  const std::shared_ptr<const NodeNames> names = Latest();
  const std::string_view listed = names == nullptr ? "" : names->Find(name);
  if (!listed.empty()) name = listed;
}

bool ListedNodes::HeldWhole(const FinishedJob& job) const {
  const std::lock_guard lock(mutex_);
  double cpus = 0;
  for (const std::string& node : job.nodes) {
    const auto listed = cpus_.find(node);
    if (listed == cpus_.end()) return false;
    cpus += *listed->second;
  }
  return cpus > 0 && job.resources.cpus >= cpus;
}

std::shared_ptr<const NodeNames> ListedNodes::Latest() const {
  const std::lock_guard lock(mutex_);
  return names_;
}

}  // namespace batchsight
