#include "exporter/tracking/findings.h"

#include <algorithm>

namespace batchsight {
namespace {

bool IsBelow(Amount ratio, double threshold) { return ratio && *ratio < threshold; }

}  // namespace

Amount LeastUse(const Findings& findings) {
  // Load also counts processes that hang on a file system, so it yields to the nodes' counters.
  const Amount by_load = findings.nodes.is_sure ? Amount() : findings.scheduler.at_least;
  return std::max(by_load, findings.nodes.at_least);
}

void JudgeUse(const Findings& findings, const Thresholds& thresholds, Job& job) {
  // The nodes decide if all of them report. Those that do can still show that it works.
  const CpuFinding& cpu = findings.nodes.at_most ? findings.nodes : findings.scheduler;
  const Amount at_least = LeastUse(findings);
  job.usage.recent_cpu_ratio = cpu.exact ? std::max(cpu.exact, at_least) : std::nullopt;

  const bool has_gpus = findings.gpus.held > 0;
  const bool works = at_least >= thresholds.idle_below || (has_gpus && !findings.gpus.are_unused);
  const Amount efficiency = cpu.efficiency ? std::max(cpu.efficiency, at_least) : std::nullopt;
  if (works) std::erase(job.exceptions, kIdle);
  if (!works && IsBelow(cpu.at_most, thresholds.idle_below)) {
    job.exceptions.emplace_back(kIdle);
  } else if (!has_gpus && IsBelow(efficiency, thresholds.very_low_efficiency_below)) {
    job.exceptions.emplace_back(kVeryLowEfficiency);
  } else if (!has_gpus && IsBelow(efficiency, thresholds.low_efficiency_below)) {
    job.exceptions.emplace_back(kLowEfficiency);
  }
  if (findings.gpus.idle > 0) job.exceptions.emplace_back(kIdleGpu);
  if (findings.memory_ratio > thresholds.memory_limit_above)
    job.exceptions.emplace_back(kMemoryLimit);
}

}  // namespace batchsight
