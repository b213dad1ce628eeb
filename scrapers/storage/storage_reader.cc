#include "scrapers/storage/storage_reader.h"

#include <array>
#include <string>

#include "fmt/format.h"
#include "scrapers/storage/formats.h"

namespace batchsight::storage {
namespace {

// `mountstats` repeats a superblock's counters under each of its mounts, and only `mountinfo` tells
// which mounts share one.
std::optional<Superblocks> ReadNfsSuperblocks(const Directory& process) {
  const std::optional<std::string> info = process.Read("mountinfo");
  if (!info) return std::nullopt;
  auto devices = ParseNfsDevices(*info);
  Superblocks mounted;
  if (devices.empty()) return mounted;
  const std::optional<std::string> stats = process.Read("mountstats");
  if (!stats) return std::nullopt;
  for (const NfsMount& mount : ParseNfsMounts(*stats)) {
    const auto device = devices.lower_bound(mount.mountpoint);
    if (device == devices.end() || device->first != mount.mountpoint) continue;
    mounted.emplace(device->second,
                    Superblock{std::string(mount.server), mount.age_seconds, mount.traffic});
    devices.erase(device);
  }
  return mounted;
}

}  // namespace

void StorageReader::ReadNfs(const Directory& proc, Parsed<SharedStorage>& parsed) {
  // Process 1 has the machine's own mounts, but only root may read their counters there.
  const bool is_open = proc.Has("1/mountstats") && !proc.IsDenied("1/mountstats");
  const char* const process = is_open ? "1" : "self";
  std::optional<Superblocks> mounted = ReadNfsSuperblocks({proc, process});
  if (!mounted) {
    parsed.Warn(fmt::format("NFS is not counted: cannot read mountinfo and mountstats in {}/{}",
                            paths_.procfs, process));
    return;
  }
  for (const auto& [id, superblock] : *mounted) {
    if (!superblock.traffic)
      parsed.Warn(fmt::format("a mount of the NFS server {} has no counters", superblock.name));
  }
  nfs_.Add(clock_.Steady(), *std::move(mounted));
  nfs_.AppendTo(parsed.records, "nfs");
}

void StorageReader::ReadLustre(const Directory& proc, Parsed<SharedStorage>& parsed) {
  const Directory sys(paths_.sysfs);
  // Lustre 2.12 moved the counters from /proc to debugfs, which only root may enter. Anyone can
  // list the mounts in /sys/fs, and our drop-in for systemd shows the counters there.
  const std::array places = {Directory(sys, "kernel/debug/lustre/llite"),
                             Directory(proc, "fs/lustre/llite"), Directory(sys, "fs/lustre/llite")};
  Superblocks mounted;
  for (const Directory& place : places) {
    // "scratch-ffff900dc5ae6800": the file system, and the address of the superblock.
    for (const std::string& id : place.Subdirectories()) {
      Superblock& superblock = mounted[id];
      superblock.name = id.substr(0, id.rfind('-'));
      if (!superblock.traffic)
        superblock.traffic = ParseLustreStats(place.Read((id + "/stats").c_str()).value_or(""));
    }
  }
  for (const auto& [id, superblock] : mounted) {
    if (superblock.traffic) continue;
    parsed.Warn(fmt::format(
        "the counters of the Lustre file system {} cannot be read from {}/kernel/debug; to allow "
        "that, copy share/batchsight/permissions/lustre.conf to "
        "/etc/systemd/system/batchsight-node.service.d/",
        superblock.name, paths_.sysfs));
  }
  lustre_.Add(clock_.Steady(), std::move(mounted));
  lustre_.AppendTo(parsed.records, "lustre");
}

absl::StatusOr<Parsed<SharedStorage>> StorageReader::operator()() {
  const Directory proc(paths_.procfs);
  Parsed<SharedStorage> parsed;
  ReadLustre(proc, parsed);
  ReadNfs(proc, parsed);
  return parsed;
}

}  // namespace batchsight::storage
