#pragma once

#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "scrapers/host/kernel_files.h"
#include "scrapers/model/host.h"
#include "scrapers/model/parsed.h"

namespace batchsight::host {

// Reads this machine from /proc and /sys. It touches no other file system.
class HostReader {
 public:
  explicit HostReader(HostPaths paths) : paths_(std::move(paths)) {}

  absl::StatusOr<Parsed<Host>> operator()();

 private:
  HostPaths paths_;
  std::vector<CpuMode> last_modes_;
};

}  // namespace batchsight::host
