#include "scrapers/host/procfs.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "absl/strings/str_replace.h"
#include "scrapers/host/kernel_files.h"
#include "scrapers/text/strings.h"
#include "scrapers/text/values.h"

namespace batchsight::host {
namespace {

constexpr double kTicksPerSecond = 100;  // USER_HZ.
constexpr double kSectorBytes = 512;     // Whatever the disk's own sector size.

// In the order of the columns. The guest columns that follow are already part of user and nice.
constexpr auto kCpuModes = std::to_array<std::string_view>(
    {"user", "nice", "system", "idle", "iowait", "irq", "softirq", "steal"});

constexpr auto kDiskFilesystems = std::to_array<std::string_view>(
    {"ext2", "ext3", "ext4", "xfs", "btrfs", "zfs", "f2fs", "bcachefs", "jfs", "vfat"});
constexpr auto kMemoryFilesystems = std::to_array<std::string_view>({"tmpfs", "overlay"});

Amount Column(const std::vector<std::string_view>& columns, size_t index) {
  return index < columns.size() ? ParseCount(columns[index]) : std::nullopt;
}

std::string UnescapeMountpoint(std::string_view text) {
  return absl::StrReplaceAll(ToAbsl(text),
                             {{"\\040", " "}, {"\\011", "\t"}, {"\\012", "\n"}, {"\\134", "\\"}});
}

}  // namespace

void ParseStat(std::string_view text, Host& host) {
  for (const std::string_view line : Split(text, '\n')) {
    if (line.starts_with("cpu ")) {
      const std::vector<std::string_view> columns = Words(line);
      for (size_t i = 0; i < kCpuModes.size(); ++i) {
        if (const Amount ticks = Column(columns, i + 1))
          host.cpu_modes.push_back({std::string(kCpuModes[i]), *ticks / kTicksPerSecond});
      }
    } else if (line.starts_with("cpu")) {
      host.cpus = host.cpus.value_or(0) + 1;
    }
  }
  host.boot_time = ValueOf(text, "btime");
  host.processes_running = ValueOf(text, "procs_running");
}

void ParseLoadavg(std::string_view text, Host& host) {
  const std::vector<std::string_view> columns = Words(text, " /");
  host.load1 = Column(columns, 0);
  host.load5 = Column(columns, 1);
  host.load15 = Column(columns, 2);
  host.processes = Column(columns, 4);
}

void ParseMeminfo(std::string_view text, Host& host) {
  const auto bytes = [text](std::string_view key) { return Times(ValueOf(text, key), kKibibyte); };
  host.memory_bytes = bytes("MemTotal:");
  host.memory_free_bytes = bytes("MemFree:");
  host.memory_available_bytes = bytes("MemAvailable:");
  host.memory_buffers_bytes = bytes("Buffers:");
  host.memory_cached_bytes = bytes("Cached:");
  host.memory_shared_bytes = bytes("Shmem:");
  host.swap_bytes = bytes("SwapTotal:");
  host.swap_free_bytes = bytes("SwapFree:");
}

std::vector<Link> ParseNetDev(std::string_view text) {
  std::vector<Link> links;
  for (const std::string_view line : Split(text, '\n')) {
    const size_t colon = line.rfind(':');
    if (colon == std::string_view::npos) continue;
    const std::vector<std::string_view> columns = Words(line.substr(colon + 1));
    links.push_back({.name = std::string(Trim(line.substr(0, colon))),
                     .received_bytes = Column(columns, 0),
                     .sent_bytes = Column(columns, 8),
                     .received_packets = Column(columns, 1),
                     .sent_packets = Column(columns, 9),
                     .errors = Plus(Column(columns, 2), Column(columns, 10))});
  }
  return links;
}

std::vector<Disk> ParseDiskstats(std::string_view text) {
  std::vector<Disk> disks;
  for (const std::string_view line : Split(text, '\n')) {
    const std::vector<std::string_view> columns = Words(line);
    const Amount busy_milliseconds = Column(columns, 12);
    if (!busy_milliseconds) continue;
    disks.push_back({.name = std::string(columns[2]),
                     .read_bytes = Times(Column(columns, 5), kSectorBytes),
                     .written_bytes = Times(Column(columns, 9), kSectorBytes),
                     .busy_seconds = *busy_milliseconds / 1000});
  }
  return disks;
}

std::vector<std::string> ParseLocalMounts(std::string_view text) {
  // A later mount hides an earlier one at the same place, perhaps behind a network file system.
  std::map<std::string_view, std::vector<std::string_view>> visible;
  for (const std::string_view line : Split(text, '\n')) {
    const std::vector<std::string_view> columns = Words(line, " ");
    if (columns.size() >= 3) visible[columns[1]] = columns;
  }
  std::vector<std::string> mountpoints;
  std::set<std::string_view> devices;  // A bind mount repeats its device.
  for (const auto& [mountpoint, columns] : visible) {
    const bool on_disk = std::ranges::count(kDiskFilesystems, columns[2]) > 0;
    const bool in_memory = std::ranges::count(kMemoryFilesystems, columns[2]) > 0;
    if (on_disk ? devices.insert(columns[0]).second
                : in_memory && (mountpoint == "/" || mountpoint == "/tmp")) {
      mountpoints.push_back(UnescapeMountpoint(mountpoint));
    }
  }
  return mountpoints;
}

}  // namespace batchsight::host
