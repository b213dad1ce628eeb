#include "exporter/tracking/gpu_usage.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "exporter/accounting/measures.h"
#include "exporter/ledger/amounts_text.h"
#include "fmt/format.h"
#include "scrapers/text/strings.h"

namespace batchsight {
namespace {

// A longer time without evidence is a gap, even under a short window.
constexpr double kLongestStep = 180;
// As a share of the idle window. The scheduler is asked four times in each.
constexpr double kSampledUseLasts = 0.75;
// The driver and a bare context take less. A job needs a card on which it keeps more.
constexpr double kMostMemoryOfUnusedCard = kGibibyte;
// Less than one multiprocessor of the largest card, for a fifth of the time.
constexpr double kLeastActivityOfKernel = 0.001;

GpuId IdOf(const NodeEvidence& node, const GpuEvidence& gpu) {
  return {node.name, gpu.mig.empty() ? gpu.gpu : ShortText(fmt::format("{}/{}", gpu.gpu, gpu.mig))};
}

// Utilisation reads 100% with one multiprocessor busy, so activity comes first. But the two are
// sampled at different moments, and no activity beside some utilisation has missed the work.
bool GoesByActivity(const GpuEvidence& gpu) {
  return gpu.activity && gpu.peak_activity && (gpu.peak_activity > 0 || gpu.peak_utilization <= 0);
}

Amount MeanUseOf(const GpuEvidence& gpu) {
  return GoesByActivity(gpu) ? std::min(*gpu.activity, 1.0) : gpu.utilization;
}

// DCGM can give a MIG slice more than 1.
Amount PeakUseOf(const GpuEvidence& gpu) {
  return GoesByActivity(gpu) ? std::min(*gpu.peak_activity, 1.0) : gpu.peak_utilization;
}

// A card or a MIG slice that has no figure is never idle.
bool MayHaveWorked(const GpuEvidence& gpu, const Thresholds& thresholds) {
  const Amount peak = PeakUseOf(gpu);
  return !peak || peak >= thresholds.idle_gpu_below;
}

// Such a card may count as idle, but the job would fail without it.
bool RanKernels(const GpuEvidence& gpu, const Thresholds& thresholds) {
  return gpu.peak_utilization >= thresholds.idle_gpu_below ||
         gpu.peak_activity >= kLeastActivityOfKernel;
}

// An id that the scheduler does not list may be another spelling of the job's own.
bool IsAnothers(const GpuEvidence& gpu, const NodeEvidence& node, const ShortText& raw_id,
                const absl::flat_hash_set<ShortText>& listed_ids) {
  return std::ranges::any_of(gpu.jobs, [&](const ShortText& other) {
    return listed_ids.contains(other) ||
           (FindJob(node, other) != nullptr && FindJob(node, raw_id) != nullptr);
  });
}

void AddGpuTime(double held, double busy, double from, double to, JobSummary& summary) {
  MeasuredUse& use = summary.use;
  busy = std::min(busy, held);
  use.gpu_seconds = use.gpu_seconds.value_or(0) + held * (to - from);
  use.gpu_used_seconds = use.gpu_used_seconds.value_or(0) + busy * (to - from);
  summary.gpu_utilization.Add(from - summary.start_time, to - summary.start_time, busy / held);
}

}  // namespace

struct GpuUsage::Card {
  GpuId id;
  const GpuEvidence* evidence;
};

// 0 unless the nodes have read their cards again.
double GpuUsage::SecondsToCount(double since, const Thresholds& thresholds,
                                const EvidencePeriod& period, double read_at) const {
  if (read_at == read_at_) return 0;
  const double window = std::min(thresholds.idle_window, thresholds.idle_gpu_window);
  const double began = std::max(since, counted_until_);
  const double seconds = period.time() - began;
  if (seconds <= kLongestStep) return seconds;
  // A long period may hold only a few samples, if Prometheus was down for the rest of it.
  if (began < period.from()) return std::min(kLongestStep, period.time() - period.from());
  return std::min(seconds, std::max(kLongestStep, window / 2));
}

void GpuUsage::Count(const Card& card, double from, double to, const Thresholds& thresholds,
                     JobSummary& summary) const {
  const GpuEvidence& evidence = *card.evidence;
  const auto [entry, is_new] = summary.gpus.try_emplace(card.id);
  GpuSummary& gpu = entry->second;
  if (is_new) {
    const auto busy = unexplained_.find(card.id);
    gpu.unused_seconds = watched_seconds_ - (busy == unexplained_.end() ? 0 : busy->second);
    // It was the job's before the job touched it.
    if (busy == unexplained_.end()) gpu.seconds = std::max(0.0, watched_seconds_ - (to - from));
    gpu.utilization.Add(from - gpu.seconds - summary.start_time, from - summary.start_time, 0);
  }
  if (MayHaveWorked(evidence, thresholds)) gpu.unused_seconds = 0;
  gpu.peak_utilization = std::max(gpu.peak_utilization, PeakUseOf(evidence));
  gpu.peak_memory_bytes = std::max(gpu.peak_memory_bytes, evidence.peak_memory_bytes);
  const Amount use = MeanUseOf(evidence);
  if (!use) return;
  gpu.seconds += to - from;
  gpu.busy_seconds += *use * (to - from);
  gpu.utilization.Add(from - summary.start_time, to - summary.start_time, *use);
}

void GpuUsage::Add(const Job& job, double since, const Thresholds& thresholds,
                   const EvidencePeriod& period, const Listed& listed, JobSummary& summary) {
  const double time = period.time();
  if (time <= std::max(since, counted_until_)) return;
  const ShortText& raw_id = RawIdOf(job);
  const double given = job.resources.gpus.value_or(0);
  std::vector<Card> own;
  std::vector<Card> unclaimed;
  double tied = 0;
  Amount read_at;
  bool is_whole = true;
  for (const std::string& name : job.nodes) {
    const NodeEvidence* node = period.Find(name);
    if (node == nullptr || !node->gpus_read_at) {
      is_whole &= (given == 0 && summary.gpus.empty()) || listed.nodes.LacksGpus(name);
      continue;
    }
    read_at = std::min(read_at.value_or(HUGE_VAL), *node->gpus_read_at);
    for (const GpuEvidence& gpu : node->gpus) {
      const bool is_tied = std::ranges::count(gpu.jobs, raw_id) > 0;
      if (!is_tied && ((given == 0 && summary.gpus.empty()) ||
                       IsAnothers(gpu, *node, raw_id, listed.raw_ids))) {
        continue;
      }
      Card card{IdOf(*node, gpu), &gpu};
      tied += is_tied ? 1 : 0;
      (is_tied || summary.gpus.contains(card.id) ? own : unclaimed).push_back(std::move(card));
    }
  }
  if (!read_at || (given == 0 && own.empty())) return;
  const double untouched = std::floor(given) - static_cast<double>(own.size());
  is_whole &= untouched <= static_cast<double>(unclaimed.size());
  if (is_whole && untouched == static_cast<double>(unclaimed.size())) {
    std::ranges::move(unclaimed, std::back_inserter(own));
    unclaimed.clear();
  }

  // Its cards may have worked at any time in so long a gap.
  if (is_whole && period.from() - counted_until_ > kEvidenceLasts) ForgetWindows(summary);
  const double seconds = is_whole ? SecondsToCount(since, thresholds, period, *read_at) : 0;
  watched_seconds_ += seconds;
  for (auto& [id, gpu] : summary.gpus) gpu.unused_seconds += seconds;
  Amount busy = 0;
  for (const Card& card : own) {
    Count(card, time - seconds, time, thresholds, summary);
    unexplained_.erase(card.id);
    const auto sharers = static_cast<double>(std::max<size_t>(1, card.evidence->jobs.size()));
    const Amount share = Ratio(MeanUseOf(*card.evidence), sharers);
    busy = busy && share ? Amount(*busy + *share) : std::nullopt;
  }
  for (const Card& card : unclaimed) {
    if (untouched <= 0 || !MayHaveWorked(*card.evidence, thresholds)) continue;
    unexplained_[card.id] = watched_seconds_;
    busy.reset();
  }
  if (summary.gpus.size() > JobSummary::kMostGpuTimelines) {
    for (auto& [id, gpu] : summary.gpus) gpu.utilization = UseTimeline();
  }
  if (seconds == 0) return;

  counted_until_ = time;
  read_at_ = *read_at;
  tied_ = tied;
  summary.gpus_by = MeasuredBy::kNodes;
  if (given == 0) return;
  if (busy) AddGpuTime(given, *busy, time - seconds, time, summary);
  const auto worked = std::ranges::count_if(summary.gpus, [&](const auto& entry) {
    const Amount peak = entry.second.peak_utilization;
    return !peak || peak >= thresholds.idle_gpu_below ||
           entry.second.peak_memory_bytes > kMostMemoryOfUnusedCard;
  });
  const auto in_use = std::ranges::count_if(
      own, [&](const Card& card) { return RanKernels(*card.evidence, thresholds); });
  most_in_use_ = std::max(most_in_use_, static_cast<double>(in_use));
  const double needed = std::max(most_in_use_, static_cast<double>(worked));
  summary.use.gpus_used = std::min(given, needed + static_cast<double>(unexplained_.size()));
}

void GpuUsage::Add(const Job& job, const Thresholds& thresholds, const UsageSample& sample,
                   double time, JobSummary& summary) {
  const double given = job.resources.gpus.value_or(0);
  if (given == 0 || !sample.gpus_busy || time <= sample_time_ || IsCovered(time)) return;
  const bool follows = sample_time_ >= time - kSampledUseLasts * thresholds.idle_window;
  if (follows)
    AddGpuTime(given, (sampled_busy_ + *sample.gpus_busy) / 2, *sample_time_, time, summary);
  // A sample shows one moment, but memory that has changed shows work between two.
  if (sample.gpus_busy >= thresholds.idle_gpu_below) {
    sampled_unused_since_.reset();
  } else if (!follows || !sampled_unused_since_ ||
             sample.gpu_memory_bytes != sampled_memory_bytes_) {
    sampled_unused_since_ = time;
  }
  sample_time_ = time;
  sampled_busy_ = *sample.gpus_busy;
  sampled_memory_bytes_ = sample.gpu_memory_bytes;
  summary.peak_gpu_memory_bytes = std::max(summary.peak_gpu_memory_bytes, sample.gpu_memory_bytes);
  if (summary.gpus_by == MeasuredBy::kNothing) summary.gpus_by = MeasuredBy::kScheduler;
}

void GpuUsage::ForgetWindows(JobSummary& summary) {
  watched_seconds_ = 0;
  for (auto& [id, gpu] : summary.gpus) gpu.unused_seconds = 0;
  for (auto& [id, busy_at] : unexplained_) busy_at = 0;
  sample_time_.reset();
  sampled_unused_since_.reset();
}

double GpuUsage::Idle(double held, double window, const JobSummary& summary) const {
  if (watched_seconds_ < window) return 0;
  const auto own = std::ranges::count_if(
      summary.gpus, [&](const auto& entry) { return entry.second.unused_seconds < window; });
  const auto others = std::ranges::count_if(
      unexplained_, [&](const auto& entry) { return watched_seconds_ - entry.second < window; });
  return std::max(0.0, std::floor(held) - static_cast<double>(own + others));
}

GpuFinding GpuUsage::Find(const Job& job, double now, const Thresholds& thresholds,
                          const JobSummary& summary) const {
  const double given = job.resources.gpus.value_or(0);
  if (IsCovered(now)) {
    const double held = std::max(given, tied_);
    return {held, Idle(held, thresholds.idle_gpu_window, summary),
            Idle(held, thresholds.idle_window, summary) == held};
  }
  if (!sampled_unused_since_ || sample_time_ < now - kSampledUseLasts * thresholds.idle_window)
    return {given};
  const double unused = *sample_time_ - *sampled_unused_since_;
  return {given, unused >= thresholds.idle_gpu_window ? given : 0,
          unused >= thresholds.idle_window};
}

// A line of figures, and then one for each unexplained card.
std::string GpuUsage::Encode() const {
  if (counted_until_ == 0 && !sample_time_) return "";
  std::string text = AmountsText(std::to_array<Amount>(
      {watched_seconds_, counted_until_, read_at_, tied_, sample_time_, sampled_busy_,
       sampled_memory_bytes_, sampled_unused_since_, most_in_use_}));
  for (const auto& [id, busy_at] : unexplained_)
    text += fmt::format("\n{}\t{}\t{}", id.first, id.second, busy_at);
  return text;
}

void GpuUsage::Decode(std::string_view text) {
  const std::vector<Amount> figures = ParseAmounts(TakeUntil(text, '\n'), 9);
  watched_seconds_ = figures[0].value_or(0);
  counted_until_ = figures[1].value_or(0);
  read_at_ = figures[2].value_or(0);
  tied_ = figures[3].value_or(0);
  sample_time_ = figures[4];
  sampled_busy_ = figures[5].value_or(0);
  sampled_memory_bytes_ = figures[6];
  sampled_unused_since_ = figures[7];
  most_in_use_ = figures[8].value_or(0);
  while (!text.empty()) {
    std::vector<std::string_view> fields = Split(TakeUntil(text, '\n'), '\t');
    fields.resize(3);
    unexplained_[{fields[0], fields[1]}] = ParseAmounts(fields[2], 1).front().value_or(0);
  }
}

}  // namespace batchsight
