#pragma once

#include <utility>

#include "absl/status/statusor.h"
#include "scrapers/host/kernel_files.h"
#include "scrapers/io/clock.h"
#include "scrapers/model/parsed.h"
#include "scrapers/storage/totals.h"

namespace batchsight::storage {

// Reads the NFS and Lustre clients' counters from /proc and /sys. It touches no mount, so a dead
// server cannot hold it up. Its warnings name no path of a mount.
class StorageReader {
 public:
  // `clock` outlives it.
  StorageReader(HostPaths paths, const Clock& clock) : paths_(std::move(paths)), clock_(clock) {}

  absl::StatusOr<Parsed<SharedStorage>> operator()();

 private:
  void ReadNfs(const Directory& proc, Parsed<SharedStorage>& parsed);
  void ReadLustre(const Directory& proc, Parsed<SharedStorage>& parsed);

  HostPaths paths_;
  const Clock& clock_;
  Totals nfs_;
  Totals lustre_;
};

}  // namespace batchsight::storage
