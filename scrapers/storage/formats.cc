#include "scrapers/storage/formats.h"

#include <algorithm>
#include <array>

#include "scrapers/text/strings.h"
#include "scrapers/text/values.h"

namespace batchsight::storage {
namespace {

// Calls that keep a session alive are left out: the kernel repeats them under each of its mounts.
constexpr auto kNfsMetadata = std::to_array<std::string_view>(
    {"ACCESS",      "CLOSE",   "CREATE",      "FSSTAT",   "GETACL", "GETATTR", "LINK",
     "LOCK",        "LOCKT",   "LOCKU",       "LOOKUP",   "MKDIR",  "MKNOD",   "OPEN",
     "OPEN_NOATTR", "READDIR", "READDIRPLUS", "READLINK", "REMOVE", "RENAME",  "RMDIR",
     "SETACL",      "SETATTR", "STATFS",      "SYMLINK"});

constexpr auto kLustreMetadata = std::to_array<std::string_view>(
    {"close",   "create",   "flock",  "getattr", "getxattr",    "link",   "listxattr",
     "mkdir",   "mknod",    "open",   "readdir", "removexattr", "rename", "rmdir",
     "setattr", "setxattr", "statfs", "symlink", "truncate",    "unlink"});

bool IsNfs(std::string_view type) { return type == "nfs" || type == "nfs4"; }

// "device nas:/home mounted on /home with fstype nfs4 statvers=1.1". Spaces in names are escaped.
std::optional<NfsMount> ParseNfsHeading(std::string_view line) {
  if (!Contains(line, " with fstype nfs")) return std::nullopt;
  const std::vector<std::string_view> words = Words(line);
  if (words.size() < 8 || !IsNfs(words[7])) return std::nullopt;
  // An IPv6 address is in brackets.
  const std::string_view device = words[1];
  const size_t end = device.find(':', device.starts_with('[') ? device.find(']') : 0);
  return NfsMount{.server = end == kNone ? "" : device.substr(0, end), .mountpoint = words[4]};
}

// The fifth and sixth numbers are what went to and from the server. The others count what
// applications asked for, which the page cache may have served.
std::optional<StorageTraffic> ParseNfsBytes(std::string_view line) {
  const std::vector<std::string_view> words = Words(line);
  if (words.size() < 6) return std::nullopt;
  const Amount read = ParseCount(words[4]);
  const Amount written = ParseCount(words[5]);
  if (!read || !written) return std::nullopt;
  return StorageTraffic{.read_bytes = *read, .written_bytes = *written};
}

double* NfsCounterFor(std::string_view call, StorageTraffic& traffic) {
  if (call == "READ" || call == "READ_PLUS") return &traffic.reads;
  if (call == "WRITE") return &traffic.writes;
  return std::ranges::count(kNfsMetadata, call) > 0 ? &traffic.metadata_operations : nullptr;
}

void AddNfsLine(std::string_view line, NfsMount& mount) {
  const std::string_view key = Trim(TakeUntil(line, ':'));
  line = Trim(line);
  if (key == "age") mount.age_seconds = ParseCount(line);
  if (key == "bytes") mount.traffic = ParseNfsBytes(line);
  // Most of a mount's seventy calls are never made.
  if (!mount.traffic || line.starts_with("0 ")) return;
  double* const counter = NfsCounterFor(key, *mount.traffic);
  if (counter == nullptr) return;
  if (const Amount calls = ParseCount(TakeUntil(line, ' '))) {
    *counter += *calls;
  } else {
    mount.traffic.reset();
  }
}

}  // namespace

std::multimap<std::string_view, std::string_view> ParseNfsDevices(std::string_view text) {
  std::multimap<std::string_view, std::string_view> devices;
  while (!text.empty()) {
    // "36 25 0:52 / /home rw shared:1 - nfs4 nas:/home rw".
    const std::string_view line = TakeUntil(text, '\n');
    std::string_view rest = line.substr(std::min(line.find(" - "), line.size()));
    if (!TakePrefix(rest, " - ") || !IsNfs(TakeUntil(rest, ' '))) continue;
    const std::vector<std::string_view> words = Words(line);
    if (words.size() > 4) devices.emplace(words[4], words[2]);
  }
  return devices;
}

std::vector<NfsMount> ParseNfsMounts(std::string_view text) {
  std::vector<NfsMount> mounts;
  bool is_in_nfs = false;
  while (!text.empty()) {
    const std::string_view line = TakeUntil(text, '\n');
    if (line.starts_with("device ") || line.starts_with("no device ")) {
      const std::optional<NfsMount> mount = ParseNfsHeading(line);
      is_in_nfs = mount.has_value();
      if (mount) mounts.push_back(*mount);
    } else if (is_in_nfs) {
      AddNfsLine(line, mounts.back());
    }
  }
  return mounts;
}

std::optional<StorageTraffic> ParseLustreStats(std::string_view text) {
  if (!text.starts_with("snapshot_time")) return std::nullopt;
  // Lustre leaves out a counter that is 0.
  StorageTraffic traffic;
  while (!text.empty()) {
    // "read_bytes 12 samples [bytes] MIN MAX SUM", or "open 3 samples [regs]".
    const std::vector<std::string_view> words = Words(TakeUntil(text, '\n'));
    if (words.size() < 3 || words[2] != "samples") continue;
    const Amount samples = ParseCount(words[1]);
    if (!samples) return std::nullopt;
    if (std::ranges::count(kLustreMetadata, words[0]) > 0) traffic.metadata_operations += *samples;
    const bool is_read = words[0] == "read_bytes";
    if (!is_read && words[0] != "write_bytes") continue;
    const Amount bytes = words.size() > 6 ? ParseCount(words[6]) : std::nullopt;
    if (!bytes) return std::nullopt;
    (is_read ? traffic.reads : traffic.writes) = *samples;
    (is_read ? traffic.read_bytes : traffic.written_bytes) = *bytes;
  }
  return traffic;
}

}  // namespace batchsight::storage
