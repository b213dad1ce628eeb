#pragma once

#include <functional>

#include "absl/status/statusor.h"
#include "exporter/node_role/xid_tracker.h"
#include "scrapers/host/kernel_files.h"
#include "scrapers/io/clock.h"
#include "scrapers/model/parsed.h"

namespace batchsight {

// The source `xid`. It opens the kernel's log only on a node with NVIDIA cards. If that cannot be
// read, it gives no records and a warning with the remedy.
class XidReader {
 public:
  // `latest` gives the node's cards and jobs. `clock` outlives the reader.
  XidReader(const HostPaths& paths, const Clock& clock, std::function<Snapshot()> latest);

  absl::StatusOr<Parsed<XidErrors>> Read();

 private:
  const Clock& clock_;
  std::function<Snapshot()> latest_;
  gpu::XidLog log_;
  XidTracker tracker_;
};

}  // namespace batchsight
