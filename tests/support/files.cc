#include "tests/support/files.h"

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace batchsight::testing {

std::string ReadFile(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  std::ostringstream contents;
  contents << file.rdbuf();
  return contents.str();
}

void WriteFile(const std::filesystem::path& path, std::string_view contents) {
  std::filesystem::create_directories(path.parent_path());
  std::ofstream file(path, std::ios::binary);
  if (!(file << contents)) throw std::runtime_error("cannot write " + path.string());
}

std::string Fixture(std::string_view name) {
  return ReadFile(std::filesystem::path("tests/fixtures") / name);
}

std::filesystem::path PublicSamplePath(std::string_view name) {
  return std::filesystem::path("../shared/corpus") / name;
}

TempDirectory::TempDirectory() {
  std::string pattern = std::filesystem::temp_directory_path() / "batchsight-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot create " + pattern);
  path_ = pattern;
}

TempDirectory::~TempDirectory() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace batchsight::testing
