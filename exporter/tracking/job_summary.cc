#include "exporter/tracking/job_summary.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "exporter/ledger/amounts_text.h"
#include "exporter/tracking/exceptions.h"
#include "fmt/format.h"
#include "scrapers/text/strings.h"

namespace batchsight {
namespace {

constexpr double kHundredth = 0.01;
// A scheduler's figure may stand still for this long and then leap.
constexpr double kLongestUpdateLag = 300;

Amount Whole(Amount amount) { return amount ? Amount(std::round(*amount)) : amount; }
Amount Thousandths(Amount amount) {
  return amount ? Amount(std::round(*amount * 1e3) / 1e3) : amount;
}

MeasuredBy MeasuredByNumber(Amount number) {
  return number == 2   ? MeasuredBy::kNodes
         : number == 1 ? MeasuredBy::kScheduler
                       : MeasuredBy::kNothing;
}

std::string WithoutSeparators(std::string_view name) {
  std::string text(name);
  std::ranges::replace_if(
      text, [](char letter) { return letter == '\t' || letter == '\n'; }, ' ');
  return text;
}

}  // namespace

void JobSummary::AddCpuTime(double seconds, double cpu_seconds) {
  const double span = seconds - cpu_until;
  const double used = std::max(0.0, cpu_seconds - cpu_used_seconds.value_or(0));
  if (span <= 0 || (used == 0 && cpu_used_seconds > 0 && span < kLongestUpdateLag &&
                    cpu_by == MeasuredBy::kScheduler)) {
    return;
  }
  cpus.Add(cpu_until, seconds, used / span);
  cpu_until = seconds;
  cpu_used_seconds = cpu_used_seconds.value_or(0) + used;
}

void JobSummary::AddEnergy(Meter meter, double joules, double seconds) {
  use.energy_joules = use.energy_joules.value_or(0) + joules;
  use.metered_seconds = use.metered_seconds.value_or(0) + seconds;
  use.meters = static_cast<unsigned>(use.meters.value_or(0)) | 1U << static_cast<unsigned>(meter);
}

void JobSummary::NoteException(std::string_view exception) {
  const auto* found = std::ranges::find(kExceptions, exception);
  if (found != kExceptions.end())
    exceptions = static_cast<uint16_t>(exceptions | 1U << (found - kExceptions.begin()));
}

std::vector<std::string_view> JobSummary::Exceptions() const {
  std::vector<std::string_view> names;
  for (size_t i = 0; i < kExceptions.size(); ++i) {
    if ((exceptions >> i & 1) != 0) names.push_back(kExceptions.at(i));
  }
  std::ranges::sort(names);
  return names;
}

bool JobSummary::HasAnything() const {
  return exceptions != 0 || use.energy_joules ||
         std::max({cpu_by, memory_by, gpus_by}) != MeasuredBy::kNothing;
}

MeasuredUse JobSummary::Measured() const {
  MeasuredUse measured = use;
  measured.peak_cpus = Thousandths(cpus.Highest());
  for (const auto figure : {&MeasuredUse::peak_memory_bytes, &MeasuredUse::node_peak_memory_bytes,
                            &MeasuredUse::outside_cpu_seconds}) {
    measured.*figure = Whole(measured.*figure);
  }
  for (const auto figure :
       {&MeasuredUse::seconds_on_nodes, &MeasuredUse::gpu_seconds, &MeasuredUse::gpu_used_seconds,
        &MeasuredUse::energy_joules, &MeasuredUse::metered_seconds,
        &MeasuredUse::blocking_cpu_seconds, &MeasuredUse::blocking_gpu_seconds}) {
    measured.*figure = Thousandths(measured.*figure);
  }
  return measured;
}

// A line of figures, one for each timeline, and then one for each GPU.
std::string JobSummary::Encode() const {
  const auto figures = std::to_array<Amount>(
      {static_cast<int>(cpu_by), static_cast<int>(memory_by), static_cast<int>(gpus_by), exceptions,
       Whole(cpu_held_seconds), Thousandths(cpu_used_seconds), Whole(cpu_until),
       Thousandths(least_node_cpus), Thousandths(most_node_cpus), Whole(sampled_peak_memory_bytes),
       Whole(peak_gpu_memory_bytes)});
  std::string text =
      fmt::format("{}\n{}\n{}\n{}", AmountsText(figures), cpus.Encode(kHundredth),
                  memory_bytes.Encode(kMebibyte), gpu_utilization.Encode(kHundredth));
  for (const auto& [gpu_id, gpu] : gpus) {
    const auto own = std::to_array<Amount>(
        {Whole(gpu.seconds), Thousandths(gpu.busy_seconds), Thousandths(gpu.peak_utilization),
         Whole(gpu.peak_memory_bytes), Whole(gpu.unused_seconds)});
    text += fmt::format("\n{}\t{}\t{}\t{}", WithoutSeparators(gpu_id.first),
                        WithoutSeparators(gpu_id.second), AmountsText(own),
                        gpu.utilization.Encode(kHundredth));
  }
  return text;
}

void JobSummary::Decode(std::string_view text) {
  const std::vector<Amount> figures = ParseAmounts(TakeUntil(text, '\n'), 11);
  cpu_by = MeasuredByNumber(figures[0]);
  memory_by = MeasuredByNumber(figures[1]);
  gpus_by = MeasuredByNumber(figures[2]);
  exceptions = static_cast<uint16_t>(std::clamp(figures[3].value_or(0), 0.0, 65535.0));
  cpu_held_seconds = figures[4];
  cpu_used_seconds = figures[5];
  cpu_until = figures[6].value_or(0);
  least_node_cpus = figures[7];
  most_node_cpus = figures[8];
  sampled_peak_memory_bytes = figures[9];
  peak_gpu_memory_bytes = figures[10];
  cpus.Decode(TakeUntil(text, '\n'), kHundredth);
  memory_bytes.Decode(TakeUntil(text, '\n'), kMebibyte);
  gpu_utilization.Decode(TakeUntil(text, '\n'), kHundredth);
  while (!text.empty()) {
    std::vector<std::string_view> fields = Split(TakeUntil(text, '\n'), '\t');
    fields.resize(4);
    const std::vector<Amount> own = ParseAmounts(fields[2], 5);
    GpuSummary& gpu = gpus[{fields[0], fields[1]}] = {own[0].value_or(0), own[1].value_or(0),
                                                      own[2], own[3], own[4].value_or(0)};
    gpu.utilization.Decode(fields[3], kHundredth);
  }
}

}  // namespace batchsight
