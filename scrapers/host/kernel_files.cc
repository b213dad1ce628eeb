#include "scrapers/host/kernel_files.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "scrapers/text/strings.h"
#include "scrapers/text/values.h"

namespace batchsight {
namespace {

constexpr size_t kMaxFileBytes = size_t{16} << 20;
constexpr size_t kBufferBytes = 16384;

}  // namespace

Directory::Directory(int parent, const std::string& name)
    : descriptor_(openat(parent, name.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)),
      error_(descriptor_.is_open() ? 0 : errno) {}

Directory::Directory(const std::string& path) : Directory(AT_FDCWD, path) {}

Directory::Directory(const Directory& parent, const std::string& name)
    : Directory(parent.descriptor_.get(), name) {}

bool Directory::Has(const std::string& name) const {
  return faccessat(descriptor_.get(), name.c_str(), F_OK, 0) == 0;
}

bool Directory::IsDenied(const std::string& name) const {
  const Descriptor file(openat(descriptor_.get(), name.c_str(), O_RDONLY | O_CLOEXEC));
  return !file.is_open() && (errno == EACCES || errno == EPERM);
}

std::optional<std::string> Directory::Read(const char* name) const {
  const Descriptor file(openat(descriptor_.get(), name, O_RDONLY | O_CLOEXEC));
  if (!file.is_open()) return std::nullopt;
  std::string contents;
  std::array<char, kBufferBytes> buffer;
  while (contents.size() <= kMaxFileBytes) {
    const ssize_t count = read(file.get(), buffer.data(), buffer.size());
    if (count < 0) break;
    if (count == 0) return contents;
    contents.append(buffer.data(), static_cast<size_t>(count));
  }
  return std::nullopt;
}

Amount Directory::Number(const char* name) const {
  return ParseCount(Trim(Read(name).value_or("")));
}

std::vector<std::string> Directory::Subdirectories() const { return List(true); }
std::vector<std::string> Directory::Entries() const { return List(false); }

std::vector<std::string> Directory::List(bool only_directories) const {
  std::vector<std::string> names;
  // A cgroup has dozens of files to list. Its link count is two more than its subdirectories.
  struct stat status {};
  if (fstat(descriptor_.get(), &status) != 0 || (only_directories && status.st_nlink == 2))
    return names;

  lseek(descriptor_.get(), 0, SEEK_SET);
  alignas(dirent64) std::array<char, kBufferBytes> buffer;
  ssize_t size = 0;
  // glibc has a wrapper only from 2.30.
  while ((size = syscall(SYS_getdents64, descriptor_.get(), buffer.data(), buffer.size())) > 0) {
    for (ssize_t offset = 0; offset < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(buffer.data() + offset);
      offset += entry->d_reclen;
      if (entry->d_name[0] != '.' && (!only_directories || entry->d_type == DT_DIR))
        names.emplace_back(entry->d_name);
    }
  }
  std::ranges::sort(names);
  return names;
}

Amount ValueOf(std::string_view lines, std::string_view key) {
  for (size_t at = lines.find(key); at != std::string_view::npos; at = lines.find(key, at + 1)) {
    std::string_view rest = lines.substr(at + key.size());
    if ((at > 0 && lines[at - 1] != '\n') || !rest.starts_with(' ')) continue;
    rest = Trim(rest.substr(0, rest.find('\n')));
    return ParseCount(rest.substr(0, rest.find(' ')));
  }
  return std::nullopt;
}

}  // namespace batchsight
