#include "exporter/energy/split.h"

#include <algorithm>

namespace batchsight {
namespace {

// Less work than this does not explain a node's power, so a job that sleeps is not charged for it.
constexpr double kLeastBusyCpus = 0.1;

// Gives out `joules` in proportion to `weight`. If the weights add up to less than `least`, the
// missing part stays unallocated.
void ShareOut(double joules, double least, std::span<const JobOnMeter> jobs, const auto& weight,
              std::vector<double>& shares) {
  double total = 0;
  for (size_t i = 0; i < jobs.size(); ++i) total += weight(i) * jobs[i].presence;
  if (total <= 0) return;
  for (size_t i = 0; i < jobs.size(); ++i)
    shares[i] += joules * weight(i) * jobs[i].presence / std::max(total, least);
}

void SplitHost(const NodeEnergy& energy, const MeteredNode& node, std::span<const JobOnMeter> jobs,
               std::vector<double>& shares) {
  double busy = node.other_busy_cpus;
  for (const JobOnMeter& job : jobs) busy += job.busy_cpus * job.presence;
  const double by_use =
      (energy.host_joules - node.idle_joules) * std::min(1.0, busy / kLeastBusyCpus);
  ShareOut(
      by_use, busy, jobs, [&](size_t i) { return jobs[i].busy_cpus; }, shares);

  double cpus = node.cpus;
  // A node that is theirs alone was still free before the first of them and after the last.
  if (cpus == 0 && !jobs.empty()) cpus = std::ranges::max(jobs, {}, &JobOnMeter::cpus).cpus;
  ShareOut(
      energy.host_joules - by_use, cpus, jobs, [&](size_t i) { return jobs[i].cpus; }, shares);
}

// Without root, a node cannot tell whose an untouched card is. Such cards go to the jobs that hold
// more GPUs there than are known to be theirs.
void SplitCards(const NodeEnergy& energy, const MeteredNode& node, std::span<const JobOnMeter> jobs,
                std::vector<double>& shares) {
  std::vector<double> known(jobs.size());
  double unclaimed_joules = 0;
  double unclaimed = 0;
  for (const auto& entry : energy.card_joules) {
    const ShortText& card = entry.first;
    const auto slices = std::ranges::count_if(
        node.gpus, [&](const GpuEvidence& gpu) { return gpu.gpu == card && !gpu.mig.empty(); });
    const auto parts = static_cast<double>(std::max<std::ptrdiff_t>(1, slices));
    double parts_left = parts;
    for (const GpuEvidence& gpu : node.gpus) {
      if (gpu.gpu != card || gpu.jobs.empty() || gpu.mig.empty() != (slices == 0)) continue;
      --parts_left;
      const auto holds = [&](size_t i) {
        return std::ranges::count(gpu.jobs, jobs[i].raw_id) > 0 ? 1.0 : 0.0;
      };
      for (size_t i = 0; i < jobs.size(); ++i) known[i] += holds(i);
      ShareOut(entry.second / parts, 1, jobs, holds, shares);
    }
    unclaimed += parts_left;
    unclaimed_joules += entry.second * parts_left / parts;
  }
  ShareOut(
      unclaimed_joules, unclaimed, jobs,
      [&](size_t i) { return std::max(0.0, jobs[i].gpus - known[i]); }, shares);
}

}  // namespace

std::vector<double> SplitEnergy(const NodeEnergy& energy, const MeteredNode& node,
                                std::span<const JobOnMeter> jobs) {
  std::vector<double> shares(jobs.size());
  SplitHost(energy, node, jobs, shares);
  if (!energy.card_joules.empty()) SplitCards(energy, node, jobs, shares);
  return shares;
}

}  // namespace batchsight
