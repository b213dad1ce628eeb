#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "scrapers/io/files.h"

struct gzFile_s;

namespace batchsight {

// The bytes of a file, unpacked if it is gzipped. Reading a gzipped one backwards is slow.
class FileContent {
 public:
  static absl::StatusOr<FileContent> Open(const std::filesystem::path& path);

  // Fewer than `size` bytes only at the end. The text lasts until the next call.
  absl::StatusOr<std::string_view> Read(int64_t offset, size_t size);

  bool is_gzipped() const { return gzip_ != nullptr; }
  // Whether a gzipped file has turned out to be cut short or spoilt, which ends its content.
  bool is_damaged() const { return damaged_; }

 private:
  struct CloseGzip {
    void operator()(gzFile_s* file) const;
  };

  absl::StatusOr<std::string_view> Unpack(int64_t offset, size_t size);

  std::string path_;
  Descriptor file_;
  std::unique_ptr<gzFile_s, CloseGzip> gzip_;
  std::string window_;
  int64_t window_offset_ = 0;
  bool damaged_ = false;
};

}  // namespace batchsight
