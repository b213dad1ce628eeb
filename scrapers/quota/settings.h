#pragma once

#include <map>
#include <string>
#include <vector>

namespace batchsight::quota {

// One entry of `disk` in the configuration.
struct FilesystemSettings {
  std::string name;
  std::string type;  // "repquota", "lustre", "gpfs", "beegfs" or "du".
  std::string path;  // For GPFS the device, or empty for all.
  std::vector<std::string> kinds;
  // For Lustre, which reports one owner a call: names by kind. An absolute path stands for the
  // names of its subdirectories.
  std::map<std::string, std::vector<std::string>> owners;
  bool sudo = false;
  double interval_seconds = 0;
  double timeout_seconds = 0;
};

}  // namespace batchsight::quota
