#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "scrapers/io/files.h"

namespace batchsight::gpu {

// An error that NVIDIA's driver has written to the kernel's log.
struct XidMessage {
  double seconds_since_boot = 0;
  std::string pci_address;  // As Gpu::pci_address.
  int code = 0;
  std::optional<int> pid;
};

// From one record of /dev/kmsg. Nothing for any other message, and for one that a program wrote.
std::optional<XidMessage> ParseXidRecord(std::string_view record);

// Follows the kernel's log. Unlike NVML's events, this keeps no card open.
class XidLog {
 public:
  struct News {
    std::vector<XidMessage> messages;
    bool is_backlog = false;  // They were logged before the log was opened.
    bool has_gap = false;     // The kernel has overwritten records that were not yet read.
  };

  explicit XidLog(std::string path) : path_(std::move(path)) {}

  // What has been logged since the last call. It does not wait.
  absl::StatusOr<News> Read();

 private:
  std::string path_;
  Descriptor file_;
  std::string unfinished_;  // The device gives whole records, but a file in its place may not.
};

}  // namespace batchsight::gpu
