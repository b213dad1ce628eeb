#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "scrapers/model/host.h"

// Each takes the text of the file of /proc that it is named after.
namespace batchsight::host {

void ParseStat(std::string_view text, Host& host);
void ParseLoadavg(std::string_view text, Host& host);
void ParseMeminfo(std::string_view text, Host& host);
std::vector<Link> ParseNetDev(std::string_view text);
std::vector<Disk> ParseDiskstats(std::string_view text);

// From `mounts`: one mount point for each file system on this machine's own disks, and / and /tmp
// if they are in memory, as on a diskless node. Never a network file system.
std::vector<std::string> ParseLocalMounts(std::string_view text);

}  // namespace batchsight::host
