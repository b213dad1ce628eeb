#include "exporter/metrics/section.h"
#include "scrapers/model/host.h"

namespace batchsight {
namespace {

const Table<SharedStorage> kSharedStorageBytes(
    {{"type", Text(&SharedStorage::type)}, {"storage", Text(&SharedStorage::name)}},
    {
        {.name = "hpc_host_storage_read_bytes_total",
         .help = "Bytes that this node has read from the shared storage.",
         .type = MetricType::kCounter,
         .value = [](const SharedStorage& each) -> Amount { return each.traffic.read_bytes; }},
        {.name = "hpc_host_storage_written_bytes_total",
         .help = "Bytes that this node has written to the shared storage.",
         .type = MetricType::kCounter,
         .value = [](const SharedStorage& each) -> Amount { return each.traffic.written_bytes; }},
    });

struct StorageOperations {
  std::string_view type;
  std::string_view storage;
  std::string_view operation;
  double count;
};

const Table<StorageOperations> kSharedStorageOperations(
    {{"type", Text(&StorageOperations::type)},
     {"storage", Text(&StorageOperations::storage)},
     {"operation", Text(&StorageOperations::operation)}},
    {{.name = "hpc_host_storage_operations_total",
      .help = "Operations of this node on the shared storage. The operation is read, write or "
              "metadata.",
      .type = MetricType::kCounter,
      .value = Field<&StorageOperations::count>}});

void WriteSharedStorageSection(const View& view, Page& page) {
  const auto* storage = view.snapshot.shared_storage.get();
  if (storage == nullptr) return;
  page.Write(kSharedStorageBytes, *storage);
  page.WriteEach(kSharedStorageOperations, [&](auto add) {
    for (const SharedStorage& each : *storage) {
      add({each.type, each.name, "read", each.traffic.reads});
      add({each.type, each.name, "write", each.traffic.writes});
      add({each.type, each.name, "metadata", each.traffic.metadata_operations});
    }
  });
}

}  // namespace

Section SharedStorageSection() {
  return {"Shared storage",
          "From the [node role](node.md#shared-storage), counted since it started. `type` is `nfs` "
          "or `lustre`, and `storage` is the NFS server or the Lustre file system.",
          {&kSharedStorageBytes, &kSharedStorageOperations},
          WriteSharedStorageSection};
}

}  // namespace batchsight
