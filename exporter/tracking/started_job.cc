#include "exporter/tracking/started_job.h"

#include <algorithm>
#include <array>
#include <utility>

#include "exporter/accounting/measures.h"
#include "exporter/accounting/plausibility.h"
#include "exporter/ledger/amounts_text.h"
#include "scrapers/text/strings.h"

namespace batchsight {
namespace {

void AddSampledMemory(Amount bytes, double from, double to, JobSummary& summary) {
  if (!(bytes > 0)) return;
  summary.sampled_peak_memory_bytes = std::max(summary.sampled_peak_memory_bytes, bytes);
  if (summary.memory_by == MeasuredBy::kNothing) summary.memory_by = MeasuredBy::kScheduler;
  summary.memory_bytes.Add(from - summary.start_time, to - summary.start_time, *bytes);
}

}  // namespace

StoredSummary StartedJob::ToStore() const {
  if (summary.end_time) return {summary};
  const NodeUsage::Standing& standing = nodes.standing;
  const auto figures = std::to_array<Amount>(
      {standing.time, standing.cpu_ratio, standing.is_exact, standing.memory_ratio,
       standing.memory_bytes, standing.may_miss_work, idle.cpus_since, idle.gpus_since});
  return {summary, AmountsText(figures) + '\n' + gpus.Encode()};
}

StartedJob StartedJob::From(StoredSummary stored) {
  StartedJob job{std::move(stored.summary)};
  std::string_view text = stored.running_state;
  const std::vector<Amount> figures = ParseAmounts(TakeUntil(text, '\n'), 8);
  job.nodes.standing = {figures[0].value_or(0), figures[1], figures[2] == 1,
                        figures[5] == 1,        figures[3], figures[4]};
  job.idle = {figures[6], figures[7]};
  job.recent = {job.summary.cpu_held_seconds.value_or(0), job.summary.cpu_used_seconds.value_or(0)};
  job.gpus.Decode(text);
  return job;
}

void StartedJob::AddListed(const Job& job, double now) {
  constexpr double kFirstSampleCovers = 30;
  const double from = std::exchange(listed_at, now);
  if (nodes.IsCovered(now)) return;
  AddSampledMemory(job.usage.memory_bytes, from > 0 ? from : now - kFirstSampleCovers, now,
                   summary);
  const double age = now - summary.start_time;
  if (!job.usage.cpu_seconds || job.usage.cpu_seconds > MostCpuSeconds(job.resources, age)) return;
  summary.cpu_by = MeasuredBy::kScheduler;
  summary.AddCpuTime(age, *job.usage.cpu_seconds);
}

void StartedJob::AddSample(const Job& job, const Thresholds& thresholds, Measurement next,
                           bool believes_gpus) {
  const UsageSample& sample = next.sample;
  if (believes_gpus) gpus.Add(job, thresholds, sample, next.time, summary);
  const double from = measurement ? measurement->time : next.time - 1;
  if (!nodes.IsCovered(next.time)) {
    AddSampledMemory(sample.memory_bytes, from, next.time, summary);
    // A sample has only the steps that run, so it tells of the time since one with the same steps.
    const double span = next.time - from;
    const double used = measurement ? sample.cpu_seconds - measurement->sample.cpu_seconds : -1;
    if (used >= 0 && span > 0 && sample.parts == measurement->sample.parts &&
        used <= MostCpuSeconds(job.resources, span) && job.resources.cpus) {
      summary.cpu_by = MeasuredBy::kScheduler;
      summary.cpu_until = std::max(summary.cpu_until, from - summary.start_time);
      summary.cpus.Add(summary.cpu_until, next.time - summary.start_time, used / span);
      summary.cpu_until = next.time - summary.start_time;
      summary.cpu_used_seconds = summary.cpu_used_seconds.value_or(0) + used;
      summary.cpu_held_seconds = summary.cpu_held_seconds.value_or(0) + *job.resources.cpus * span;
    }
  }
  measurement = std::make_unique<Measurement>(std::move(next));
}

void StartedJob::FillUsage(Job& job, double now) {
  JobUsage& usage = job.usage;
  const bool is_by_nodes = summary.cpu_by == MeasuredBy::kNodes;
  // These count from the job's start, and so cover all of its run time until they were read.
  if (is_by_nodes || usage.cpu_seconds) {
    const double unread = now - summary.start_time - summary.cpu_until;
    const Amount held = Product(job.resources.cpus, Unused(RunTime(job, now), unread));
    // The run time stands still in a suspension, and ticks apart from our clock.
    if (job.state == JobState::kRunning &&
        (summary.cpu_until != held_until || !summary.cpu_held_seconds))
      summary.cpu_held_seconds = held;
    held_until = summary.cpu_until;
  }
  if (summary.cpu_held_seconds && summary.cpu_used_seconds) {
    usage.measured_cpu_seconds = summary.cpu_held_seconds;
    usage.measured_cpu_used_seconds = summary.cpu_used_seconds;
  }
  usage.measured_gpu_seconds = summary.use.gpu_seconds;
  usage.measured_gpu_used_seconds = summary.use.gpu_used_seconds;
  usage.peak_memory_bytes = std::max(usage.peak_memory_bytes, summary.use.peak_memory_bytes);
  if (!nodes.IsCovered(now)) return;
  if (is_by_nodes) usage.cpu_seconds = std::max(usage.cpu_seconds, summary.cpu_used_seconds);
  if (nodes.standing.memory_bytes) usage.memory_bytes = nodes.standing.memory_bytes;
}

Findings StartedJob::Find(const Job& job, const UsageEvidence& evidence,
                          const Thresholds& thresholds) {
  const double now = evidence.now;
  Findings findings{nodes.Find(job, now), scheduler.Find(job, evidence, thresholds),
                    gpus.Find(job, now, thresholds, summary)};
  Amount memory_bytes = job.usage.memory_bytes;
  if (nodes.IsCovered(now)) {
    findings.memory_ratio = nodes.standing.memory_ratio;
    if (nodes.standing.memory_bytes) memory_bytes = nodes.standing.memory_bytes;
  }
  if (!findings.memory_ratio)
    findings.memory_ratio = Ratio(memory_bytes, job.resources.memory_bytes);
  return findings;
}

bool StartedJob::NoteExceptions(const Job& job, const ExceptionRules& rules, double state_since,
                                double now) {
  const Idleness before = std::exchange(idle, {});
  for (const std::string_view exception : ExceptionsOf(job, rules)) {
    summary.NoteException(exception);
    const Thresholds& thresholds = rules.For(job.owner->queue);
    if (exception == kIdle) {
      const Amount allowed =
          Product(job.resources.cpus, thresholds.idle_below * thresholds.idle_window);
      const bool never_worked = job.usage.cpu_seconds && job.usage.cpu_seconds < allowed;
      idle.cpus_since = before.cpus_since.value_or(
          never_worked ? state_since : std::max(state_since, now - thresholds.idle_window));
    } else if (exception == kIdleGpu) {
      idle.gpus_since =
          before.gpus_since.value_or(std::max(state_since, now - thresholds.idle_gpu_window));
    }
  }
  return idle.cpus_since || idle.gpus_since;
}

void StartedJob::NoteRecentUse(const Job& job, const Findings& findings,
                               const Thresholds& thresholds, double now) {
  // A scheduler brings its figures up to date less often than the nodes do.
  const double span =
      std::min(thresholds.idle_window, summary.cpu_by == MeasuredBy::kNodes ? 120.0 : 300.0);
  const Amount held = Unused(summary.cpu_held_seconds, recent.held_seconds);
  if (held && summary.cpu_used_seconds && job.resources.cpus &&
      *held >= span * *job.resources.cpus) {
    recent = {*summary.cpu_held_seconds, *summary.cpu_used_seconds,
              Ratio(Unused(summary.cpu_used_seconds, recent.used_seconds), held)};
  }
  const double age = now - summary.start_time - summary.cpu_until;
  busy_ratio =
      age <= std::max(kEvidenceLasts, thresholds.idle_window / 2) ? recent.ratio : Amount();
  if (!busy_ratio && idle.cpus_since) busy_ratio = 0;
  // It may work where its own counter does not see.
  if (busy_ratio && job.nodes.size() > 1) busy_ratio = std::max(busy_ratio, LeastUse(findings));

  unused_gpus.reset();
  if (!(job.resources.gpus > 0) || (!gpus.IsCovered(now) && findings.gpus.idle == 0)) return;
  Thresholds lately = thresholds;
  lately.idle_gpu_window = std::min(thresholds.idle_gpu_window, 300.0);
  unused_gpus = gpus.Find(job, now, lately, summary).idle;
}

void StartedJob::ForgetTimes() {
  JobSummary kept{.id = summary.id,
                  .start_time = summary.start_time,
                  .use = summary.use,
                  .memory_by = summary.memory_by,
                  .gpus_by = summary.gpus_by,
                  .exceptions = summary.exceptions,
                  .sampled_peak_memory_bytes = summary.sampled_peak_memory_bytes,
                  .peak_gpu_memory_bytes = summary.peak_gpu_memory_bytes,
                  .gpus = std::move(summary.gpus)};
  for (auto& [id, gpu] : kept.gpus) {
    gpu.unused_seconds = 0;
    gpu.utilization = {};
  }
  *this = {std::move(kept)};
}

void StartedJob::ForgetWindows() {
  scheduler = {};
  nodes.ForgetWindows();
  gpus.ForgetWindows(summary);
  recent.ratio = busy_ratio = unused_gpus = std::nullopt;
  measurement.reset();
}

}  // namespace batchsight
