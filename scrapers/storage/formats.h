#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "scrapers/model/host.h"

namespace batchsight::storage {

// From `mountinfo`: each NFS mount point, and the "MAJOR:MINOR" of its superblock. Mounts on the
// same point keep their order. The result points into `text`.
std::multimap<std::string_view, std::string_view> ParseNfsDevices(std::string_view text);

struct NfsMount {
  std::string_view server;  // Without the export's path, which can name a user.
  std::string_view mountpoint;
  Amount age_seconds;                     // Of the superblock.
  std::optional<StorageTraffic> traffic;  // Of the superblock, since it was first mounted.
};

// From `mountstats`, in its order. The result points into `text`.
std::vector<NfsMount> ParseNfsMounts(std::string_view text);

// From the file `stats` of one mount in Lustre's `llite`.
std::optional<StorageTraffic> ParseLustreStats(std::string_view text);

}  // namespace batchsight::storage
