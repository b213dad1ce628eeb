#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "scrapers/host/kernel_files.h"
#include "tests/support/files.h"

namespace batchsight::testing {

// A machine's /proc, /sys and /dev, declared by the test.
class Machine {
 public:
  std::filesystem::path At(std::string_view path) const { return root_.path() / path; }

  void Write(std::string_view path, std::string_view contents = "") const {
    WriteFile(At(path), contents);
  }

  HostPaths paths() const { return {At("proc"), At("sys"), root_.path()}; }

 private:
  TempDirectory root_;
};

}  // namespace batchsight::testing
