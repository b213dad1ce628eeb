#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "scrapers/host/kernel_files.h"
#include "scrapers/model/host.h"
#include "scrapers/model/parsed.h"

namespace batchsight::host {

// statvfs. It can hang for ever, and nothing interrupts it.
std::optional<Filesystem> MeasureFilesystem(const std::string& path);

// Measures the local file systems. Even one of those hangs if its disk fails or it is mounted below
// a dead network mount; it is then skipped, and not asked again until it has answered.
class FilesystemReader {
 public:
  using Measure = std::function<std::optional<Filesystem>(const std::string& path)>;

  FilesystemReader(HostPaths paths, std::chrono::duration<double> timeout,
                   Measure measure = MeasureFilesystem)
      : paths_(std::move(paths)), timeout_(timeout), measure_(std::move(measure)) {}

  absl::StatusOr<Parsed<Filesystem>> operator()();

 private:
  using Answer = std::shared_future<std::optional<Filesystem>>;

  Answer Ask(const std::string& mountpoint) const;

  HostPaths paths_;
  std::chrono::duration<double> timeout_;
  Measure measure_;
  std::map<std::string, Answer> hung_;
};

}  // namespace batchsight::host
