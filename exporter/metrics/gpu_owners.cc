#include "exporter/metrics/gpu_owners.h"

#include <algorithm>
#include <cstdint>
#include <string>

namespace batchsight {
namespace {

// Which of a card's two numbers a scheduler means depends on its configuration.
enum class Numbering : uint8_t { kDeviceFile, kTool, kUnusable };

template <typename T, typename Value>
bool Has(const std::vector<T>& items, const Value& value) {
  return std::find(items.begin(), items.end(), value) != items.end();
}

bool WasGiven(const JobOnNode& job, const Gpu& gpu, Numbering numbering) {
  if (Has(job.gpu_names, gpu.uuid)) return true;
  if (gpu.device_number && Has(job.gpu_minors, *gpu.device_number)) return true;
  if (numbering == Numbering::kUnusable) return false;
  const bool by_file = numbering == Numbering::kDeviceFile && gpu.device_number;
  return Has(job.gpu_names, by_file ? std::to_string(*gpu.device_number) : gpu.index);
}

bool Uses(const JobOnNode& job, const Gpu& gpu) {
  return std::ranges::any_of(gpu.pids, [&](int pid) { return Has(job.pids, pid); });
}

// The numbering under which more jobs run on the cards that they were given.
Numbering ChooseNumbering(const std::vector<Gpu>& gpus, const std::vector<JobOnNode>& jobs) {
  // Schedulers count slices in with cards, in an order that the tools do not show.
  if (std::ranges::any_of(gpus, [](const Gpu& gpu) { return !gpu.mig.empty(); })) {
    return Numbering::kUnusable;
  }
  int lead_of_tool = 0;
  for (const JobOnNode& job : jobs) {
    for (const Gpu& gpu : gpus) {
      if (!Uses(job, gpu)) continue;
      if (WasGiven(job, gpu, Numbering::kTool)) ++lead_of_tool;
      if (WasGiven(job, gpu, Numbering::kDeviceFile)) --lead_of_tool;
    }
  }
  return lead_of_tool > 0 ? Numbering::kTool : Numbering::kDeviceFile;
}

}  // namespace

std::vector<std::pair<const Gpu*, const JobOnNode*>> GpuOwners(const std::vector<Gpu>& gpus,
                                                               const std::vector<JobOnNode>& jobs) {
  const Numbering numbering = ChooseNumbering(gpus, jobs);
  std::vector<std::pair<const Gpu*, const JobOnNode*>> owners;
  for (const Gpu& gpu : gpus) {
    // A job that has one slice may open the whole card's device file.
    const auto is_its_slice = [&](const Gpu& other) {
      return other.index == gpu.index && !other.mig.empty();
    };
    if (gpu.mig.empty() && std::ranges::any_of(gpus, is_its_slice)) continue;
    const size_t before = owners.size();
    for (const JobOnNode& job : jobs) {
      if (WasGiven(job, gpu, numbering)) owners.emplace_back(&gpu, &job);
    }
    if (owners.size() > before) continue;
    for (const JobOnNode& job : jobs) {
      if (Uses(job, gpu)) owners.emplace_back(&gpu, &job);
    }
  }
  return owners;
}

}  // namespace batchsight
