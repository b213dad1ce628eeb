#pragma once

#include <array>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "exporter/accounting/options.h"
#include "scrapers/model/finished_job.h"

// What a job adds to each counter. The ledger stores these by position: add new ones at the end.
namespace batchsight {

inline constexpr double kHour = 3600;
inline constexpr double kDay = 24 * kHour;

// Amounts that are spread over a job's run, in seconds of each resource.
enum UsageField {
  kCpuAllocated,
  kCpuUsed,
  kGpuAllocated,
  kMemoryAllocated,
  kNodeAllocated,
  kServiceUnits,
  kCost,
  kCpuMeasured,  // The part of kCpuAllocated whose use is known,
  kCpuWasted,    // and what of that was not used.
  kGpuMeasured,
  kGpuWasted,
  kEnergy,
  kEnergyMetered,  // The part of kCpuAllocated whose energy is known.
  kCpuBlocking,
  kGpuBlocking,
  kUsageFields
};
using Usage = std::array<Amount, kUsageFields>;

// Amounts that count when a job ends. The `Measured` and `Limited` ones are the sides of a ratio,
// and count only jobs for which both are known.
enum FinishedField {
  kFinishedCpuUsed,
  kFinishedCpuAllocated,
  kMeasuredCpuAllocated,
  kFinishedGpuAllocated,
  kFinishedMemoryUsed,
  kFinishedMemoryAllocated,
  kMeasuredMemoryUsed,
  kMeasuredMemoryAllocated,
  kRunSeconds,
  kLimitedRunSeconds,
  kTimeLimitSeconds,
  kWaitSeconds,
  kEnergyJoules,
  kFinishedFields
};
using FinishedAmounts = std::array<Amount, kFinishedFields>;

// Values of CounterKey::kind.
inline constexpr std::string_view kJobCounter = "finished_jobs";
inline constexpr std::string_view kFinishedCounters = "finished";
inline constexpr std::string_view kUsageCounters = "usage";
inline constexpr std::string_view kWasteCounters = "waste";

// The counters of waste: CPU time, memory and GPU time.
using Waste = std::array<Amount, 3>;
// The part of it that is spread over a run. Memory counts at the end, when its peak is known.
Waste WasteOf(const Usage& usage);

// `run_seconds` of `resources` in `queue`. `billing_rate` is the scheduler's own weight.
Usage UsageOf(const Resources& resources, Amount run_seconds, Amount billing_rate,
              std::string_view queue, const Billing& billing);
// The same, spread evenly from `start` to `end`, at the rates that held then.
Usage UsageOf(const Resources& resources, Amount run_seconds, Amount billing_rate,
              std::string_view queue, const RateHistory& rates, double start, double end);
Usage UsageOf(const FinishedJob& job, const RateHistory& rates, Amount part_cpu_seconds = {});
// Sets the fields that come from measuring. `part_cpu_seconds` is the CPU time in the job's other
// records.
void SetMeasuredUsage(const FinishedJob& job, Amount part_cpu_seconds, Usage& usage);
FinishedAmounts FinishedAmountsOf(const FinishedJob& job);

struct JobEnergy {
  Amount joules;
  double share = 0;     // Of its run, that this covers.
  unsigned meters = 0;  // A bit for each Meter, or the next one for the scheduler's own figure.
};
// "rapl", "accounting" and so on.
std::vector<std::string_view> MeterNames(unsigned meters);
// Ours if it covers most of the run. Otherwise the scheduler's, unless other jobs had a part in
// that.
JobEnergy EnergyOf(const FinishedJob& job);

Amount RunSeconds(const FinishedJob& job);
// When it began to use resources; the end, for a job that never did.
double UsageStart(const FinishedJob& job);
Amount CpuEfficiency(const FinishedJob& job);
Amount CpuEfficiencySoFar(const Job& job);
bool RanOutOfMemory(const FinishedJob& job);
// The higher of what accounting and the nodes have seen. Unknown if the job ran out of memory and
// no sample came near its limit, since the samples then missed the peak.
Amount PeakMemory(const FinishedJob& job);
// Unknown for a job that ran out of memory.
Amount MemoryEfficiency(const FinishedJob& job);
// Run time times the memory that it held beyond its peak.
Amount WastedMemory(const FinishedJob& job);
Amount GpuUtilization(const MeasuredUse& measured);
Amount TimeEfficiency(const FinishedJob& job);

// A figure that covers this much of a run stands for all of it.
inline constexpr double kMostOfARun = 0.8;

// Unknown unless both are known.
Amount Product(Amount a, Amount b);
Amount Unused(Amount held, Amount used);
// Unknown unless both are known and the divisor is positive.
Amount Ratio(Amount dividend, Amount divisor);
// Adds `factor` times each amount that is known.
void AddTo(std::span<Amount> totals, std::span<const Amount> amounts, double factor = 1);
// The part of a run that lies in [from, to).
double ShareWithin(double start, double end, double from, double to);

// A histogram by queue. Its counters are a count for each bound, one for the rest, and the sum.
struct Distribution {
  std::string_view kind;
  std::span<const double> bounds;
  Amount (*value)(const FinishedJob&);
};
enum DistributionName { kWaits, kEligibleWaits, kRunTimes, kCpuEfficiencies, kMemoryEfficiencies };
std::span<const Distribution> Distributions();

// Calls `add` for each row of counters that the record adds to when it ends. `by_owner` is false
// for a histogram. `part_cpu_seconds` is the CPU time in the job's other records, and `queue` is
// the one that it counts under.
using AddCounters = std::function<void(std::string_view kind, bool by_owner,
                                       std::string_view detail, std::span<const Amount> amounts)>;
void CountFinished(const FinishedJob& job, Amount part_cpu_seconds, std::string_view queue,
                   const AddCounters& add);

}  // namespace batchsight
