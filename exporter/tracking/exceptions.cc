#include "exporter/tracking/exceptions.h"

#include <algorithm>

namespace batchsight {
namespace {

// Run time is the scheduler's figure, so neither time suspended nor stale data can cause a page.
bool IsOverrun(const Job& job, const Thresholds& thresholds) {
  if (job.state != JobState::kRunning || !job.run_seconds) return false;
  if (thresholds.overrun_after && *job.run_seconds > *thresholds.overrun_after) return true;
  return job.time_limit_seconds &&
         *job.run_seconds > *job.time_limit_seconds + thresholds.overrun_grace;
}

}  // namespace

const Thresholds& ExceptionRules::For(std::string_view queue) const {
  const auto found = queues.find(queue);
  return found == queues.end() ? general : found->second;
}

std::vector<std::string_view> ExceptionsOf(const Job& job, const ExceptionRules& rules) {
  std::vector<std::string_view> exceptions(job.exceptions.begin(), job.exceptions.end());
  if (IsOverrun(job, rules.For(job.owner.queue))) exceptions.push_back(kOverrun);
  std::ranges::sort(exceptions);
  exceptions.erase(std::unique(exceptions.begin(), exceptions.end()), exceptions.end());
  return exceptions;
}

}  // namespace batchsight
