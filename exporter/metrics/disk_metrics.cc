#include <algorithm>

#include "exporter/metrics/section.h"
#include "scrapers/model/disk_usage.h"

namespace batchsight {
namespace {

using enum Combine;

constexpr double kNearLimit = 0.8;

struct DiskRow {
  const DiskUsage* usage;
  std::string_view owner;
  bool has_own_series;  // Limits mean nothing once owners are added up.
};

Label<DiskRow> Plain(std::string_view name, std::string DiskUsage::*member) {
  return {name, [member](const DiskRow& row) -> std::string_view { return row.usage->*member; }};
}

Label<DiskRow> OwnerLabel(std::string_view kind) {
  return {kind, [kind](const DiskRow& row) { return row.usage->kind == kind ? row.owner : ""; },
          kind};
}

template <Quota DiskUsage::*kQuota>
Amount Used(const DiskRow& row) {
  return (row.usage->*kQuota).used;
}

template <Quota DiskUsage::*kQuota, Amount Quota::*kLimit>
Amount Limit(const DiskRow& row) {
  return row.has_own_series ? row.usage->*kQuota.*kLimit : std::nullopt;
}

const Table<DiskRow> kDisk(
    {Plain("filesystem", &DiskUsage::filesystem), Plain("scope", &DiskUsage::scope),
     Plain("kind", &DiskUsage::kind), OwnerLabel("user"), OwnerLabel("group"),
     OwnerLabel("project")},
    {
        {.name = "hpc_disk_used_bytes",
         .help = "Disk space in use.",
         .combine = kSum,
         .value = Used<&DiskUsage::bytes>},
        {.name = "hpc_disk_soft_limit_bytes",
         .help = "Soft limit on disk space. It may be exceeded only for a grace period.",
         .value = Limit<&DiskUsage::bytes, &Quota::soft_limit>},
        {.name = "hpc_disk_hard_limit_bytes",
         .help = "Hard limit on disk space. It cannot be exceeded.",
         .value = Limit<&DiskUsage::bytes, &Quota::hard_limit>},
        {.name = "hpc_disk_used_inodes",
         .help = "Inodes (files and directories) in use.",
         .combine = kSum,
         .value = Used<&DiskUsage::inodes>},
        {.name = "hpc_disk_soft_limit_inodes",
         .help = "Soft limit on inodes. It may be exceeded only for a grace period.",
         .value = Limit<&DiskUsage::inodes, &Quota::soft_limit>},
        {.name = "hpc_disk_hard_limit_inodes",
         .help = "Hard limit on inodes. It cannot be exceeded.",
         .value = Limit<&DiskUsage::inodes, &Quota::hard_limit>},
    });

bool IsNearLimit(const Quota& quota) {
  const Amount limit = quota.soft_limit ? quota.soft_limit : quota.hard_limit;
  return limit && quota.used >= kNearLimit * *limit;
}

std::vector<DiskRow> RowsWithinLimit(const std::vector<DiskUsage>& report,
                                     const MetricsOptions& options) {
  std::vector<DiskRow> rows;
  rows.reserve(report.size());
  for (const DiskUsage& usage : report)
    rows.push_back({&usage, usage.owner, !options.labels.dropped.contains(usage.kind)});
  if (rows.size() <= options.max_owners) return rows;
  std::ranges::stable_sort(rows, std::greater(), [](const DiskRow& row) {
    return std::pair(IsNearLimit(row.usage->bytes) || IsNearLimit(row.usage->inodes),
                     row.usage->bytes.used);
  });
  for (size_t i = options.max_owners; i < rows.size(); ++i)
    rows[i] = {rows[i].usage, kOtherOwner, false};
  return rows;
}

void WriteDiskSection(const View& view, Page& page) {
  page.WriteEach(kDisk, [&](auto add) {
    for (const SharedList<DiskUsage>& report : view.snapshot.disks) {
      for (const DiskRow& row : RowsWithinLimit(*report, view.options)) add(row);
    }
  });
}

}  // namespace

Section DiskSection() {
  return {"Disk",
          "From the [configured file systems](disk.md). `kind` is `user`, `group` or `project`, "
          "and names the one owner label that\n"
          "is set. The same bytes appear under each kind, so select one kind in a query. `scope` "
          "is a GPFS fileset or a BeeGFS pool. A limit that is\n"
          "not set has no series. If a file system has more than `--metrics.max-owners` owners, "
          "the smallest are summed as `(other)`, unless they are near a limit.",
          {&kDisk},
          WriteDiskSection};
}

}  // namespace batchsight
