#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "scrapers/io/clock.h"
#include "scrapers/io/command.h"
#include "scrapers/source/source.h"

namespace batchsight::gpu {

struct SourceOptions {
  std::filesystem::path sysfs;
  double poll_interval_seconds = 0;
  // A command that prints what SampleNvml returns for the targets that are appended to it.
  std::vector<std::string> nvml_command;
  // One that prints AmdgpuLines for the PCI addresses that are appended to it.
  std::vector<std::string> amdgpu_command;
};

// The source `gpu`, of Gpu records. It is up, with none, on a node that has no card. A card on the
// bus that cannot be read counts as a skipped record. `commands` and `clock` outlive it.
Source GpuSource(CommandRunner& commands, const Clock& clock, SourceOptions options);

}  // namespace batchsight::gpu
