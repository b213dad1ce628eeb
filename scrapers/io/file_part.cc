#include "scrapers/io/file_part.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "scrapers/io/files.h"

namespace batchsight {

absl::StatusOr<std::string> ReadFilePart(const std::string& path, size_t offset, size_t max_bytes) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
  if (!file.is_open()) return absl::ErrnoToStatus(errno, path);
  std::string text(max_bytes, '\0');
  const ssize_t count = pread(file.get(), text.data(), text.size(), static_cast<off_t>(offset));
  if (count < 0) return absl::ErrnoToStatus(errno, path);
  text.resize(static_cast<size_t>(count));
  return text;
}

absl::StatusOr<std::string> ReadFileEnd(const std::string& path, size_t max_bytes) {
  struct stat facts {};
  if (stat(path.c_str(), &facts) != 0) return absl::ErrnoToStatus(errno, path);
  const auto size = static_cast<size_t>(facts.st_size);
  const size_t wanted = std::min(size, max_bytes);
  return ReadFilePart(path, size - wanted, wanted);
}

}  // namespace batchsight
