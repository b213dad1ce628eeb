#include "exporter/snapshot/snapshot.h"

#include <tuple>
#include <type_traits>
#include <utility>

namespace batchsight {
namespace {

// The members that one source fills.
auto PolledMembers(auto& snapshot) {
  return std::tie(snapshot.jobs, snapshot.nodes, snapshot.queues, snapshot.owners,
                  snapshot.reservations, snapshot.licenses, snapshot.resource_quotas,
                  snapshot.shares, snapshot.allocations, snapshot.limits, snapshot.priorities,
                  snapshot.scheduler_stats, snapshot.ganglia_hosts, snapshot.accounting,
                  snapshot.unreadable_records, snapshot.hosts, snapshot.filesystems,
                  snapshot.meters, snapshot.shared_storage, snapshot.gpus, snapshot.xid_errors,
                  snapshot.jobs_on_node, snapshot.evidence);
}

}  // namespace

Snapshot Snapshot::Of(Records records) {
  Snapshot snapshot;
  const auto put = [&]<typename Record>(std::vector<Record>& list) {
    SharedList<Record> shared = std::make_shared<const std::vector<Record>>(std::move(list));
    if constexpr (std::is_same_v<Record, DiskUsage>) {
      snapshot.disks = {std::move(shared)};
    } else if constexpr (!std::is_same_v<Record, Job>) {  // Jobs always pass through their stage.
      std::get<SharedList<Record>&>(PolledMembers(snapshot)) = std::move(shared);
    }
  };
  std::visit(put, records);
  return snapshot;
}

void Snapshot::Merge(const Snapshot& part) {
  const auto take = [this]<typename Pointer>(const Pointer& known) {
    if (known) std::get<Pointer&>(PolledMembers(*this)) = known;
  };
  std::apply([&](const auto&... members) { (take(members), ...); }, PolledMembers(part));
  disks.insert(disks.end(), part.disks.begin(), part.disks.end());
}

}  // namespace batchsight
