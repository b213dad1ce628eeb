#include "scrapers/gpu/nvml_samples.h"

#include <algorithm>
#include <map>
#include <set>

#include "fmt/format.h"
#include "scrapers/text/strings.h"
#include "scrapers/text/values.h"

namespace batchsight::gpu {
namespace {

// Empty for a lost card, and for one of another make.
std::string NvmlTargetOf(const std::vector<Gpu>& gpus, const Gpu& gpu) {
  // A card comes before its slices.
  const Gpu& card = *std::ranges::find(gpus, gpu.index, &Gpu::index);
  if (!card.uuid.starts_with("GPU-")) return "";
  if (gpu.mig.empty()) return card.uuid;
  return gpu.instance_id ? fmt::format("{}/{}", card.uuid, *gpu.instance_id) : "";
}

// The driver's counters are not read at one instant, so a busy card can show a little over 1.
Amount ParseActivity(std::string_view text) {
  constexpr double kMostBelievable = 1.5;
  const Amount ratio = ParseCount(text);
  return ratio && ratio <= kMostBelievable ? Amount(std::min(*ratio, 1.0)) : std::nullopt;
}

}  // namespace

std::vector<std::string> NvmlTargets(const std::vector<Gpu>& gpus) {
  std::set<std::string> targets;
  for (const Gpu& gpu : gpus) targets.insert(NvmlTargetOf(gpus, gpu));
  targets.erase("");
  return {targets.begin(), targets.end()};
}

void AddNvmlSamples(std::string_view text, std::vector<Gpu>& gpus) {
  std::map<std::string_view, std::vector<std::string_view>> lines;
  while (!text.empty()) {
    const std::vector<std::string_view> words = Words(TakeUntil(text, '\n'));
    if (words.size() == 5) lines.emplace(words[0], words);
  }
  for (Gpu& gpu : gpus) {
    const auto line = lines.find(NvmlTargetOf(gpus, gpu));
    if (line == lines.end()) continue;
    gpu.driver_energy_joules = ParseCount(line->second[1]);
    // Like memory, activity is on the slices alone, so that it is counted once.
    if (gpu.mig.empty() && std::ranges::count(gpus, gpu.index, &Gpu::index) > 1) continue;
    gpu.sm_active_ratio = ParseActivity(line->second[2]);
    gpu.tensor_active_ratio = ParseActivity(line->second[3]);
    gpu.memory_bandwidth_ratio = ParseActivity(line->second[4]);
  }
}

}  // namespace batchsight::gpu
