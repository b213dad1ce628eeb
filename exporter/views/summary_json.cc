#include "exporter/views/summary_json.h"

#include <algorithm>
#include <cmath>

#include "exporter/accounting/measures.h"
#include "exporter/views/json_values.h"

namespace batchsight {
namespace {

std::string_view SourceName(MeasuredBy by) {
  return by == MeasuredBy::kNodes ? "nodes" : "scheduler";
}

void SetSeries(Json& object, const char* key, const UseTimeline& series, double step) {
  if (series.empty()) return;
  Json& values = object[key] = Json::array();
  for (const Amount value : series.Values(step))
    values.push_back(JsonRounded(value > 1000 ? Amount(std::round(*value)) : value));
}

double CommonStep(const JobSummary& summary) {
  double step =
      std::max({summary.cpus.step(), summary.memory_bytes.step(), summary.gpu_utilization.step()});
  for (const auto& [id, gpu] : summary.gpus) step = std::max(step, gpu.utilization.step());
  return step;
}

void AddTimeline(const JobSummary& summary, double step, Json& job) {
  Json timeline = {{"start_time", JsonRounded(summary.start_time)},
                   {"step_seconds", JsonRounded(step)}};
  const size_t without_series = timeline.size();
  SetSeries(timeline, "cpus", summary.cpus, step);
  SetSeries(timeline, "memory_bytes", summary.memory_bytes, step);
  SetSeries(timeline, "gpu_utilization_ratio", summary.gpu_utilization, step);
  if (timeline.size() > without_series) job["timeline"] = std::move(timeline);
}

void AddEachGpu(const JobSummary& summary, double step, Json& job) {
  for (const auto& [id, gpu] : summary.gpus) {
    Json& card = job["each_gpu"].emplace_back();
    SetText(card, "node", id.first);
    SetText(card, "gpu", id.second);
    if (gpu.peak_utilization)
      SetNumber(card, "utilization_ratio", Ratio(gpu.busy_seconds, gpu.seconds));
    SetNumber(card, "peak_utilization_ratio", gpu.peak_utilization);
    SetNumber(card, "memory_peak_bytes", gpu.peak_memory_bytes);
    SetSeries(card, "timeline", gpu.utilization, step);
  }
  SetNumber(job, "gpus_used", summary.use.gpus_used);
  if (!job.contains("gpu_memory_peak_bytes") && summary.peak_gpu_memory_bytes > 0)
    SetNumber(job, "gpu_memory_peak_bytes", summary.peak_gpu_memory_bytes);
}

// For a job that has ended and that accounting has not reported.
void AddMissingFigures(const JobSummary& summary, Json& job) {
  const auto add = [&](const char* key, Amount value) {
    if (!job.contains(key)) SetNumber(job, key, value);
  };
  add("start_time", summary.start_time);
  add("cpu_efficiency", Ratio(summary.cpu_used_seconds, summary.cpu_held_seconds));
  add("memory_peak_bytes", summary.use.peak_memory_bytes);
  add("gpu_utilization_ratio", GpuUtilization(summary.use));
  add("cpu_blocking_seconds", summary.use.blocking_cpu_seconds);
  add("gpu_blocking_seconds", summary.use.blocking_gpu_seconds);
  add("energy_joules", summary.use.energy_joules);
  if (summary.use.meters)
    job["energy_meters"] = MeterNames(static_cast<unsigned>(*summary.use.meters));
}

void AddSources(const JobSummary& summary, const FinishedJob* record, Json& job) {
  const auto add = [&](const char* resource, const char* key, std::string_view source) {
    if (job.contains(key)) SetText(job["sources"], resource, source);
  };
  const bool is_recorded = record != nullptr;
  const bool is_peak_by_nodes =
      summary.use.peak_memory_bytes &&
      JsonRounded(summary.Measured().peak_memory_bytes) >= job.value("memory_peak_bytes", Json());
  add("cpu", "cpu_efficiency", is_recorded ? "accounting" : SourceName(summary.cpu_by));
  add("memory", "memory_peak_bytes",
      is_peak_by_nodes ? "nodes"
      : is_recorded    ? "accounting"
                       : "scheduler");
  add("gpu", "gpu_peak_utilization_ratio", "accounting");
  add("gpu", "gpu_utilization_ratio", SourceName(summary.gpus_by));
  add("timeline", "timeline",
      SourceName(std::max({summary.cpu_by, summary.memory_by, summary.gpus_by})));
}

}  // namespace

void AddSummary(const JobSummary* summary, const FinishedJob* record, Json& job) {
  if (summary == nullptr) return AddSources({}, record, job);
  if (record == nullptr) AddMissingFigures(*summary, job);
  if (job.contains("memory_peak_bytes"))
    SetNumber(job, "node_memory_peak_bytes", summary->Measured().node_peak_memory_bytes);
  SetNumber(job, "least_busy_node_cpus", summary->least_node_cpus);
  SetNumber(job, "most_busy_node_cpus", summary->most_node_cpus);
  SetNumber(job, "outside_cpu_seconds", summary->use.outside_cpu_seconds);
  Json& exceptions = job["past_exceptions"] = Json::array();
  for (const std::string_view exception : summary->Exceptions())
    exceptions.push_back(JsonLabel(exception));
  const double step = CommonStep(*summary);
  AddEachGpu(*summary, step, job);
  AddTimeline(*summary, step, job);
  AddSources(*summary, record, job);
}

}  // namespace batchsight
