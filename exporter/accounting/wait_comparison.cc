#include "exporter/accounting/wait_comparison.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "exporter/accounting/measures.h"

namespace batchsight {
namespace {

constexpr size_t kFewestComparedJobs = 10;
constexpr size_t kFewestComparedUsers = 3;

struct SizeField {
  Amount JobSize::*member;
  double tolerance;  // The factor by which a similar job may differ.
  bool is_count;     // Counts are always compared, and the rest only where the advice halves them.
};

constexpr std::array<SizeField, 4> kSizeFields = {{{&JobSize::cpus, 1.5, true},
                                                   {&JobSize::gpus, 1.5, true},
                                                   {&JobSize::memory_bytes, 2, false},
                                                   {&JobSize::time_limit_seconds, 2, false}}};

// The two sizes, without their waits. Nothing if they are too alike to tell apart.
std::optional<WaitComparison> SizesToCompare(const Needs& needs, bool counts_only) {
  if (needs.is_unfinished) return std::nullopt;
  const Advice advice = Advise(needs);
  const JobSize asked{needs.cpus.asked, needs.gpus.asked.value_or(0),
                      Product(needs.node_memory_bytes.asked, needs.nodes), needs.seconds.asked};
  const JobSize advised{advice.cpus, advice.gpus, advice.memory_bytes, advice.time_limit_seconds};
  WaitComparison sizes;
  bool differs = false;
  for (const SizeField& field : kSizeFields) {
    const Amount before = asked.*field.member;
    if (!before) continue;
    const double after = (advised.*field.member).value_or(*before);
    const bool is_halved = *before > 0 && after <= *before / 2;
    if (!field.is_count && (counts_only || !is_halved)) continue;
    sizes.asked.size.*field.member = before;
    sizes.needed.size.*field.member = after;
    differs |= is_halved;
  }
  return differs ? std::optional(sizes) : std::nullopt;
}

// The product of the factors by which `job` differs from `size`; infinite if it is not similar.
double SizeDistance(const JobSize& job, const JobSize& size) {
  double distance = 1;
  for (const SizeField& field : kSizeFields) {
    const Amount wanted = size.*field.member;
    const double own = (job.*field.member).value_or(0);
    if (!wanted || own == *wanted) continue;
    const Amount factor = Ratio(std::max(own, *wanted), std::min(own, *wanted));
    if (!factor || *factor > field.tolerance) return HUGE_VAL;
    distance *= *factor;
  }
  return distance;
}

// Takes the jobs that are nearer to its size than to `other`. False if they are too few.
bool FindMedianWait(std::span<const PastWait> waits, const JobSize& other, WaitsOfSize& side) {
  std::vector<double> seconds;
  std::set<uint32_t> users;
  for (const PastWait& wait : waits) {
    const double distance = SizeDistance(wait.size, side.size);
    if (std::isinf(distance) || distance >= SizeDistance(wait.size, other)) continue;
    seconds.push_back(wait.seconds);
    if (users.size() < kFewestComparedUsers) users.insert(wait.user);
  }
  if (seconds.size() < kFewestComparedJobs || users.size() < kFewestComparedUsers) return false;
  std::sort(seconds.begin(), seconds.end());
  const double median = (seconds[(seconds.size() - 1) / 2] + seconds[seconds.size() / 2]) / 2;
  side.jobs = static_cast<double>(seconds.size());
  side.median_seconds = 60 * std::round(median / 60);
  return true;
}

}  // namespace

bool AsksForMuchLess(const Needs& needs) { return SizesToCompare(needs, false).has_value(); }

std::optional<WaitComparison> CompareWaits(const Needs& needs, std::span<const PastWait> waits) {
  // Few jobs may have the same memory and time limit too.
  for (const bool counts_only : {false, true}) {
    std::optional<WaitComparison> both = SizesToCompare(needs, counts_only);
    if (both && FindMedianWait(waits, both->needed.size, both->asked) &&
        FindMedianWait(waits, both->asked.size, both->needed)) {
      return both;
    }
  }
  return std::nullopt;
}

}  // namespace batchsight
