#include "scrapers/io/file_content.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>

#include "scrapers/text/status_macros.h"

namespace batchsight {

void FileContent::CloseGzip::operator()(gzFile_s* file) const { gzclose(file); }

absl::StatusOr<FileContent> FileContent::Open(const std::filesystem::path& path) {
  FileContent content;
  content.path_ = path;
  content.file_ = Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!content.file_.is_open()) return absl::ErrnoToStatus(errno, content.path_);
  ASSIGN_OR_RETURN(const std::string_view magic, content.Read(0, 2));
  if (magic == "\x1f\x8b") {
    content.window_.clear();
    content.gzip_.reset(gzdopen(fcntl(content.file_.get(), F_DUPFD_CLOEXEC, 0), "rb"));
    if (!content.gzip_) return absl::ErrnoToStatus(errno, content.path_);
  }
  return content;
}

absl::StatusOr<std::string_view> FileContent::Read(int64_t offset, size_t size) {
  if (gzip_) return Unpack(offset, size);
  struct stat status {};
  if (fstat(file_.get(), &status) != 0) return absl::ErrnoToStatus(errno, path_);
  window_.resize(
      std::min(size, static_cast<size_t>(std::max<int64_t>(0, status.st_size - offset))));
  // One call, so that a truncation cannot splice old text to new.
  const ssize_t count = pread(file_.get(), window_.data(), window_.size(), offset);
  if (count < 0) return absl::ErrnoToStatus(errno, path_);
  return std::string_view(window_).substr(0, static_cast<size_t>(count));
}

absl::StatusOr<std::string_view> FileContent::Unpack(int64_t offset, size_t size) {
  if (offset >= window_offset_ && offset <= window_offset_ + std::ssize(window_)) {
    window_.erase(0, static_cast<size_t>(offset - window_offset_));
  } else {
    window_.clear();
    gzclearerr(gzip_.get());
    if (gzseek(gzip_.get(), offset, SEEK_SET) < 0) return absl::ErrnoToStatus(errno, path_);
  }
  window_offset_ = offset;
  if (const size_t held = window_.size(); held < size) {
    window_.resize(size);
    const int count = gzread(gzip_.get(), &window_[held], static_cast<unsigned>(size - held));
    window_.resize(held + static_cast<size_t>(std::max(count, 0)));
    int error = Z_OK;
    gzerror(gzip_.get(), &error);
    if (error == Z_ERRNO) return absl::ErrnoToStatus(errno, path_);
    damaged_ = error != Z_OK;
  }
  return std::string_view(window_).substr(0, size);
}

}  // namespace batchsight
