#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "scrapers/io/files.h"
#include "scrapers/model/units.h"

namespace batchsight {

// Where the machine's file systems are seen; in a container, under some other directory.
struct HostPaths {
  std::string procfs = "/proc";
  std::string sysfs = "/sys";
  std::string rootfs = "/";
};

// A directory of /proc or /sys, read through its descriptor. Such a directory can vanish at any
// moment; one that has, or that could not be opened, is simply empty.
class Directory {
 public:
  explicit Directory(const std::string& path);
  Directory(const Directory& parent, const std::string& name);

  // The errno of a failed opening, or 0.
  int error() const { return error_; }

  bool Has(const std::string& name) const;
  // Whether opening it is refused for lack of permission.
  bool IsDenied(const std::string& name) const;
  // Files that are not there, cannot be read or exceed 16 MiB are unknown.
  std::optional<std::string> Read(const char* name) const;
  // A file that holds one number.
  Amount Number(const char* name) const;

  // Sorted. The first leaves out symbolic links, and the second hidden names.
  std::vector<std::string> Subdirectories() const;
  std::vector<std::string> Entries() const;

 private:
  Directory(int parent, const std::string& name);
  std::vector<std::string> List(bool only_directories) const;

  Descriptor descriptor_;
  int error_;
};

// The number after `key` in lines such as "anon 4096" or, for the key "Cached:", "Cached:  12 kB".
Amount ValueOf(std::string_view lines, std::string_view key);

// Unknown unless both are known.
inline Amount Plus(Amount a, Amount b) { return a && b ? Amount(*a + *b) : std::nullopt; }

}  // namespace batchsight
