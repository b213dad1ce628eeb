#include "exporter/accounting/measures.h"

#include <algorithm>
#include <cmath>

#include "scrapers/model/node_evidence.h"

namespace batchsight {
namespace {

constexpr std::array<double, 12> kTimeBounds = {
    10, 60, 300, 900, 1800, kHour, 3 * kHour, 6 * kHour, 12 * kHour, kDay, 3 * kDay, 7 * kDay};
// Prometheus interpolates within a bucket, so a median is only as exact as the bucket is narrow.
constexpr std::array<double, 40> kWaitBounds = {
    10,    30,    60,     90,     120,    180,    240,    300,    420,    600,
    750,   900,   1200,   1500,   1800,   2250,   2700,   3600,   4500,   5400,
    7200,  9000,  10800,  14400,  18000,  21600,  27000,  32400,  43200,  54000,
    64800, 86400, 108000, 129600, 172800, 216000, 259200, 345600, 432000, 604800};
constexpr std::array<double, 9> kRatioBounds = {0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 1, 1.25, 2};

Amount IfKnown(Amount other, Amount amount) { return other ? amount : std::nullopt; }

Amount AtMost(Amount amount, Amount limit) { return limit ? std::min(amount, limit) : amount; }

Amount Waited(const FinishedJob& job, Instant since) {
  if (!job.start_time || !since) return std::nullopt;
  return std::max(0.0, *job.start_time - *since);
}

constexpr std::array<Distribution, 5> kDistributions = {{
    {"waits", kWaitBounds, [](const FinishedJob& job) { return Waited(job, job.submit_time); }},
    {"eligible_waits", kTimeBounds,
     [](const FinishedJob& job) { return Waited(job, job.eligible_time); }},
    {"run_times", kTimeBounds,
     [](const FinishedJob& job) { return IfKnown(job.start_time, RunSeconds(job)); }},
    {"cpu_efficiencies", kRatioBounds, CpuEfficiency},
    {"memory_efficiencies", kRatioBounds, MemoryEfficiency},
}};

Amount UnitsAnHour(const Resources& resources, Amount billing_rate, const Rates& rates) {
  if (!rates.cpu && !rates.memory_gib && !rates.gpu && !rates.node) return billing_rate;
  Amount units;
  for (const Amount share :
       {Product(rates.cpu, resources.cpus),
        Product(rates.memory_gib, Ratio(resources.memory_bytes, kGibibyte)),
        Product(rates.gpu, resources.gpus), Product(rates.node, resources.nodes)}) {
    if (!share) continue;
    units = rates.largest ? std::max(units.value_or(0), *share) : units.value_or(0) + *share;
  }
  return units;
}

void Observe(const Distribution& distribution, const FinishedJob& job, std::string_view queue,
             const AddCounters& add) {
  const Amount value = distribution.value(job);
  if (!value) return;
  const std::span<const double> bounds = distribution.bounds;
  std::array<Amount, kWaitBounds.size() + 2> cells;
  cells.fill(0);
  cells.at(static_cast<size_t>(std::ranges::lower_bound(bounds, *value) - bounds.begin())) = 1;
  cells.at(bounds.size() + 1) = value;
  add(distribution.kind, false, queue, std::span(cells).first(bounds.size() + 2));
}

}  // namespace

Usage UsageOf(const Resources& resources, Amount run_seconds, Amount billing_rate,
              std::string_view queue, const Billing& billing) {
  const auto own = billing.queues.find(queue);
  const Rates& rates = own == billing.queues.end() ? billing.general : own->second;
  Usage usage;
  usage[kCpuAllocated] = Product(resources.cpus, run_seconds);
  usage[kGpuAllocated] = Product(resources.gpus, run_seconds);
  usage[kMemoryAllocated] = Product(resources.memory_bytes, run_seconds);
  usage[kNodeAllocated] = Product(resources.nodes, run_seconds);
  usage[kServiceUnits] =
      Ratio(Product(UnitsAnHour(resources, billing_rate, rates), run_seconds), kHour);
  usage[kCost] = Product(usage[kServiceUnits], rates.price);
  if (const Amount gpus = Product(Ratio(usage[kGpuAllocated], kHour), rates.gpu_hour_price))
    usage[kCost] = usage[kCost].value_or(0) + *gpus;
  return usage;
}

Usage UsageOf(const Resources& resources, Amount run_seconds, Amount billing_rate,
              std::string_view queue, const RateHistory& rates, double start, double end) {
  Usage usage = UsageOf(resources, run_seconds, billing_rate, queue, rates.back().billing);
  if (rates.size() == 1 || start >= rates.back().since) return usage;
  usage[kServiceUnits] = usage[kCost] = std::nullopt;
  for (size_t i = 0; i < rates.size(); ++i) {
    const double share = ShareWithin(start, end, i == 0 ? -HUGE_VAL : rates[i].since,
                                     i + 1 < rates.size() ? rates[i + 1].since : HUGE_VAL);
    if (share == 0) continue;
    const Usage whole = UsageOf(resources, run_seconds, billing_rate, queue, rates[i].billing);
    AddTo(std::span(usage).subspan(kServiceUnits, 2), std::span(whole).subspan(kServiceUnits, 2),
          share);
  }
  return usage;
}

Usage UsageOf(const FinishedJob& job, const RateHistory& rates, Amount part_cpu_seconds) {
  Usage usage;
  if (job.part.empty()) {
    usage = UsageOf(job.resources, RunSeconds(job), job.billing_rate, job.owner.queue, rates,
                    UsageStart(job), job.end_time);
  }
  SetMeasuredUsage(job, part_cpu_seconds, usage);
  return usage;
}

void SetMeasuredUsage(const FinishedJob& job, Amount part_cpu_seconds, Usage& usage) {
  Amount used = usage[kCpuUsed] = job.cpu_seconds;
  const JobEnergy energy = EnergyOf(job);
  usage[kEnergy] = energy.joules;
  if (!job.part.empty()) return;
  AddTo({&used, 1}, {&part_cpu_seconds, 1});
  const Amount run = RunSeconds(job);
  usage[kCpuMeasured] = IfKnown(job.cpu_seconds, Product(job.resources.cpus, run));
  usage[kCpuWasted] = Unused(usage[kCpuMeasured], used);
  usage[kEnergyMetered] =
      IfKnown(energy.joules, Product(Product(job.resources.cpus, run), energy.share));
  usage[kCpuBlocking] = AtMost(job.measured.blocking_cpu_seconds, usage[kCpuWasted]);
  usage[kGpuBlocking] = job.measured.blocking_gpu_seconds;

  const Amount utilization = GpuUtilization(job.measured);
  const Amount held = Product(job.resources.gpus, run);
  if (!utilization || !held) return;
  const Amount measured = job.measured.gpu_seconds;
  usage[kGpuMeasured] = measured >= kMostOfARun * *held ? held : measured;
  usage[kGpuWasted] = Unused(usage[kGpuMeasured], Product(usage[kGpuMeasured], utilization));
  usage[kGpuBlocking] = AtMost(usage[kGpuBlocking], usage[kGpuWasted]);
}

Waste WasteOf(const Usage& usage) { return {usage[kCpuWasted], std::nullopt, usage[kGpuWasted]}; }

FinishedAmounts FinishedAmountsOf(const FinishedJob& job) {
  FinishedAmounts amounts;
  amounts[kFinishedCpuUsed] = job.cpu_seconds;
  amounts[kEnergyJoules] = EnergyOf(job).joules;
  if (!job.part.empty()) return amounts;
  const Amount run = RunSeconds(job);
  const Amount used = Product(PeakMemory(job), run);
  const Amount allocated = Product(job.resources.memory_bytes, run);
  amounts[kFinishedCpuAllocated] = Product(job.resources.cpus, run);
  amounts[kMeasuredCpuAllocated] = IfKnown(job.cpu_seconds, amounts[kFinishedCpuAllocated]);
  amounts[kFinishedGpuAllocated] = Product(job.resources.gpus, run);
  amounts[kFinishedMemoryUsed] = used;
  amounts[kFinishedMemoryAllocated] = allocated;
  amounts[kMeasuredMemoryUsed] = IfKnown(MemoryEfficiency(job), used);
  amounts[kMeasuredMemoryAllocated] = IfKnown(MemoryEfficiency(job), allocated);
  amounts[kRunSeconds] = run;
  amounts[kLimitedRunSeconds] = IfKnown(TimeEfficiency(job), run);
  amounts[kTimeLimitSeconds] = IfKnown(TimeEfficiency(job), job.time_limit_seconds);
  amounts[kWaitSeconds] = Waited(job, job.submit_time);
  return amounts;
}

std::vector<std::string_view> MeterNames(unsigned meters) {
  std::vector<std::string_view> names;
  for (size_t i = 0; i <= kMeterNames.size(); ++i) {
    if ((meters >> i & 1) != 0)
      names.push_back(i < kMeterNames.size() ? kMeterNames.at(i) : "accounting");
  }
  return names;
}

JobEnergy EnergyOf(const FinishedJob& job) {
  // A job's end is seen up to a poll late. Beyond that, the summary is also of its other records.
  constexpr double kEndSeenWithin = 120;
  const double run = RunSeconds(job).value_or(0);
  const double metered = job.measured.metered_seconds.value_or(0);
  JobEnergy ours{job.measured.energy_joules, std::min(1.0, Ratio(metered, run).value_or(1)),
                 static_cast<unsigned>(job.measured.meters.value_or(0))};
  if (metered > run + kEndSeenWithin) ours.joules = Product(ours.joules, run / metered);
  const bool has_own = job.energy_joules && !job.shares_energy;
  if (has_own && (!ours.joules || ours.share < kMostOfARun))
    return {job.energy_joules, 1, 1U << kMeterNames.size()};
  return ours.joules ? ours : JobEnergy();
}

Amount RunSeconds(const FinishedJob& job) {
  if (job.run_seconds || !job.start_time) return job.run_seconds;
  return std::max(0.0, job.end_time - *job.start_time);
}

double UsageStart(const FinishedJob& job) {
  return std::min(job.end_time,
                  job.start_time.value_or(job.end_time - job.run_seconds.value_or(0)));
}

Amount CpuEfficiency(const FinishedJob& job) {
  return Ratio(job.cpu_seconds, Product(job.resources.cpus, RunSeconds(job)));
}

Amount CpuEfficiencySoFar(const Job& job) {
  const JobUsage& usage = job.usage;
  if (usage.measured_cpu_seconds)
    return Ratio(usage.measured_cpu_used_seconds, usage.measured_cpu_seconds);
  return Ratio(usage.cpu_seconds, Product(job.resources.cpus, job.run_seconds));
}

bool RanOutOfMemory(const FinishedJob& job) {
  return job.outcome == Outcome::kOutOfMemory ||
         (job.outcome == Outcome::kFailed && job.measured.oom_kills > 0);
}

Amount PeakMemory(const FinishedJob& job) {
  constexpr double kNearTheLimit = 0.9;
  const Amount peak = std::max(job.peak_memory_bytes, job.measured.peak_memory_bytes);
  if (!RanOutOfMemory(job)) return peak;
  const Amount on_a_node = Ratio(job.resources.memory_bytes, job.resources.nodes.value_or(1));
  return peak >= Product(on_a_node, kNearTheLimit) ? peak : std::nullopt;
}

Amount MemoryEfficiency(const FinishedJob& job) {
  if (RanOutOfMemory(job)) return std::nullopt;
  return IfKnown(job.start_time, Ratio(PeakMemory(job), job.resources.memory_bytes));
}

Amount WastedMemory(const FinishedJob& job) {
  return IfKnown(MemoryEfficiency(job),
                 Product(Unused(job.resources.memory_bytes, PeakMemory(job)), RunSeconds(job)));
}

Amount GpuUtilization(const MeasuredUse& measured) {
  return Ratio(measured.gpu_used_seconds, measured.gpu_seconds);
}

Amount TimeEfficiency(const FinishedJob& job) {
  return IfKnown(job.start_time, Ratio(RunSeconds(job), job.time_limit_seconds));
}

Amount Product(Amount a, Amount b) { return a && b ? Amount(*a * *b) : std::nullopt; }

Amount Unused(Amount held, Amount used) {
  return held && used ? Amount(std::max(0.0, *held - *used)) : std::nullopt;
}

Amount Ratio(Amount dividend, Amount divisor) {
  return dividend && divisor && *divisor > 0 ? Amount(*dividend / *divisor) : std::nullopt;
}

void AddTo(std::span<Amount> totals, std::span<const Amount> amounts, double factor) {
  for (size_t i = 0; i < amounts.size(); ++i) {
    if (const Amount amount = amounts[i]) totals[i] = totals[i].value_or(0) + *amount * factor;
  }
}

double ShareWithin(double start, double end, double from, double to) {
  if (end <= start) return end >= from && end < to ? 1 : 0;
  return std::max(0.0, std::min(end, to) - std::max(start, from)) / (end - start);
}

std::span<const Distribution> Distributions() { return kDistributions; }

void CountFinished(const FinishedJob& job, Amount part_cpu_seconds, std::string_view queue,
                   const AddCounters& add) {
  add(kFinishedCounters, true, "", FinishedAmountsOf(job));
  if (!job.part.empty()) return;
  add(kJobCounter, true, Name(job.outcome), std::array{Amount(job.tasks)});
  add(kWasteCounters, true, "", Waste{std::nullopt, WastedMemory(job)});
  std::optional<FinishedJob> whole;
  if (part_cpu_seconds)
    whole.emplace(job).cpu_seconds = job.cpu_seconds.value_or(0) + *part_cpu_seconds;
  for (const Distribution& distribution : kDistributions)
    Observe(distribution, whole ? *whole : job, queue, add);
}

}  // namespace batchsight
