#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "gtest/gtest.h"

// Tests run in the root of the checkout.
namespace batchsight::testing {

// Throws, and so fails the test, if the file cannot be read.
std::string ReadFile(const std::filesystem::path& path);
void WriteFile(const std::filesystem::path& path, std::string_view contents);

// A file under tests/fixtures/.
std::string Fixture(std::string_view name);

// Other people's published output is kept beside the checkout, and may be absent.
std::filesystem::path PublicSamplePath(std::string_view name);

// Declares `variable` with the sample's text, or skips the test and names the sample.
#define PUBLIC_SAMPLE_OR_SKIP(variable, name)                                             \
  if (!std::filesystem::exists(::batchsight::testing::PublicSamplePath(name))) {          \
    GTEST_SKIP() << "no public sample " << ::batchsight::testing::PublicSamplePath(name); \
  }                                                                                       \
  const std::string variable =                                                            \
      ::batchsight::testing::ReadFile(::batchsight::testing::PublicSamplePath(name))

// Removed, with all that it holds, on destruction.
class TempDirectory {
 public:
  TempDirectory();
  TempDirectory(const TempDirectory&) = delete;
  TempDirectory& operator=(const TempDirectory&) = delete;
  ~TempDirectory();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace batchsight::testing
