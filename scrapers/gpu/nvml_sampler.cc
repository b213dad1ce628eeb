#include "scrapers/gpu/nvml_sampler.h"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <memory>
#include <optional>
#include <thread>

#include "fmt/format.h"
#include "scrapers/gpu/nvml_api.h"
#include "scrapers/gpu/whole_number.h"
#include "scrapers/model/units.h"
#include "scrapers/text/strings.h"

namespace batchsight::gpu {
namespace {

// The driver refreshes its figures every 100 ms.
constexpr std::chrono::milliseconds kActivityWindow(500);
constexpr std::array kActivityIds = {nvml::kSmActivity, nvml::kTensorActivity,
                                     nvml::kMemoryBandwidth};

// An older driver lacks some functions, which is the same as a card that lacks the feature.
template <typename... Arguments>
bool CallNvml(void* library, const char* name, Arguments... arguments) {
  const auto function = reinterpret_cast<nvml::Result (*)(Arguments...)>(dlsym(library, name));
  return function != nullptr && function(arguments...) == nvml::kSuccess;
}

struct NvmlTarget {
  nvml::Device card = nullptr;
  std::optional<int> instance;
  nvml::Sample first = nullptr;
  Amount joules;
  std::array<Amount, kActivityIds.size()> activity;
};

// Null if it cannot be taken. Samples are freed by the exit of the process.
nvml::Sample TakeGpmSample(void* library, const NvmlTarget& target) {
  nvml::Sample sample = nullptr;
  if (!CallNvml(library, "nvmlGpmSampleAlloc", &sample)) return nullptr;
  const bool is_taken = target.instance
                            ? CallNvml(library, "nvmlGpmMigSampleGet", target.card,
                                       static_cast<uint32_t>(*target.instance), sample)
                            : CallNvml(library, "nvmlGpmSampleGet", target.card, sample);
  return is_taken ? sample : nullptr;
}

NvmlTarget BeginTarget(void* library, std::string_view name, bool with_activity) {
  NvmlTarget target;
  const std::string uuid(TakeUntil(name, '/'));
  target.instance = ParseWholeNumber(name);
  if (!CallNvml(library, "nvmlDeviceGetHandleByUUID", uuid.c_str(), &target.card)) return target;
  if (uint64_t millijoules = 0;
      !target.instance &&
      CallNvml(library, "nvmlDeviceGetTotalEnergyConsumption", target.card, &millijoules)) {
    target.joules = static_cast<double>(millijoules) / 1000;
  }
  if (nvml::GpmSupport support;
      with_activity && CallNvml(library, "nvmlGpmQueryDeviceSupport", target.card, &support) &&
      support.is_supported != 0) {
    target.first = TakeGpmSample(library, target);
  }
  return target;
}

void FinishTarget(void* library, NvmlTarget& target) {
  if (target.first == nullptr) return;
  const auto request = std::make_unique<nvml::GpmRequest>();
  request->first = target.first;
  request->second = TakeGpmSample(library, target);
  for (const uint32_t id : kActivityIds) request->metrics.at(request->count++).id = id;
  if (request->second == nullptr || !CallNvml(library, "nvmlGpmMetricsGet", request.get())) return;
  for (size_t i = 0; i < kActivityIds.size(); ++i) {
    const nvml::GpmMetric& metric = request->metrics.at(i);
    if (metric.result == nvml::kSuccess) target.activity.at(i) = metric.value / 100;
  }
}

}  // namespace

absl::StatusOr<std::string> SampleNvml(const std::vector<std::string>& targets,
                                       bool with_activity) {
  void* const library = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) return absl::NotFoundError(dlerror());
  if (!CallNvml(library, "nvmlInit_v2"))
    return absl::UnavailableError("libnvidia-ml.so.1 cannot reach the driver");

  std::vector<NvmlTarget> begun;
  begun.reserve(targets.size());
  for (const std::string& name : targets)
    begun.push_back(BeginTarget(library, name, with_activity));
  if (std::ranges::any_of(begun, [](const NvmlTarget& each) { return each.first != nullptr; }))
    std::this_thread::sleep_for(kActivityWindow);

  std::string lines;
  const auto word = [](Amount amount) { return amount ? fmt::to_string(*amount) : "-"; };
  for (size_t i = 0; i < targets.size(); ++i) {
    FinishTarget(library, begun[i]);
    const auto& [sm, tensor, bandwidth] = begun[i].activity;
    lines += fmt::format("{} {} {} {} {}\n", targets[i], word(begun[i].joules), word(sm),
                         word(tensor), word(bandwidth));
  }
  CallNvml(library, "nvmlShutdown");
  return lines;
}

}  // namespace batchsight::gpu
