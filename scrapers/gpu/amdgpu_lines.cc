#include "scrapers/gpu/amdgpu_lines.h"

#include <algorithm>
#include <array>
#include <optional>

#include "fmt/format.h"
#include "fmt/ranges.h"
#include "scrapers/gpu/whole_number.h"
#include "scrapers/text/strings.h"
#include "scrapers/text/values.h"

namespace batchsight::gpu {
namespace {

// The first line has the count of skipped cards, and the warning. Each further line has these
// columns, and then the render number, whether the card is lost, and its processes.
constexpr std::array kTextColumns = {
    &Gpu::index, &Gpu::mig, &Gpu::model, &Gpu::uuid, &Gpu::driver_version, &Gpu::pci_address};
constexpr std::array kAmountColumns = {&Gpu::utilization_ratio,
                                       &Gpu::memory_used_bytes,
                                       &Gpu::memory_bytes,
                                       &Gpu::power_watts,
                                       &Gpu::power_limit_watts,
                                       &Gpu::temperature_celsius,
                                       &Gpu::memory_temperature_celsius,
                                       &Gpu::clock_hertz,
                                       &Gpu::memory_clock_hertz,
                                       &Gpu::corrected_errors,
                                       &Gpu::uncorrected_errors,
                                       &Gpu::pcie_replays};
constexpr size_t kAmdgpuColumns = kTextColumns.size() + kAmountColumns.size() + 3;

std::string WithoutSeparators(std::string text) {
  std::ranges::replace(text, '\t', ' ');
  std::ranges::replace(text, '\n', ' ');
  return text;
}

std::string EmptyIfUnknown(const auto& number) { return number ? fmt::to_string(*number) : ""; }

Gpu ParseAmdgpuLine(std::string_view line) {
  const auto next = [&] { return TakeUntil(line, '\t'); };
  Gpu gpu;
  for (const auto column : kTextColumns) gpu.*column = next();
  for (const auto column : kAmountColumns) gpu.*column = ParseNumber(next());
  gpu.render_number = ParseWholeNumber(next());
  if (next() == "lost") gpu.faults["unresponsive"] = true;
  for (const std::string_view word : Words(next())) {
    if (const std::optional<int> pid = ParseWholeNumber(word)) gpu.pids.push_back(*pid);
  }
  return gpu;
}

}  // namespace

std::string AmdgpuLines(const Parsed<Gpu>& gpus) {
  std::string text = fmt::format("{}\t{}\n", gpus.skipped, WithoutSeparators(gpus.warning));
  for (const Gpu& gpu : gpus.records) {
    for (const auto column : kTextColumns) text += WithoutSeparators(gpu.*column) + '\t';
    for (const auto column : kAmountColumns) text += EmptyIfUnknown(gpu.*column) + '\t';
    text += fmt::format("{}\t{}\t{}\n", EmptyIfUnknown(gpu.render_number),
                        gpu.faults.empty() ? "" : "lost", fmt::join(gpu.pids, " "));
  }
  return text;
}

absl::StatusOr<Parsed<Gpu>> ParseAmdgpuLines(std::string_view text) {
  const auto damaged = [] { return absl::DataLossError("the child's output is incomplete"); };
  if (!text.ends_with('\n')) return damaged();
  std::string_view heading = TakeUntil(text, '\n');
  const std::optional<int> skipped = ParseWholeNumber(TakeUntil(heading, '\t'));
  if (!skipped) return damaged();
  Parsed<Gpu> gpus{.skipped = *skipped, .warning = std::string(heading)};
  while (!text.empty()) {
    const std::string_view line = TakeUntil(text, '\n');
    if (Split(line, '\t').size() != kAmdgpuColumns) return damaged();
    gpus.records.push_back(ParseAmdgpuLine(line));
  }
  return gpus;
}

}  // namespace batchsight::gpu
