#include "exporter/views/job_json.h"

#include <fmt/format.h>

#include <algorithm>

#include "exporter/accounting/measures.h"
#include "exporter/views/json_values.h"

namespace batchsight {
namespace {

void AddHistory(const JobHistory& history, Json& job) {
  SetNumber(job, "first_seen", history.first_seen);
  SetNumber(job, "last_seen", history.last_seen);
  SetNumber(job, "state_changes", history.state_changes);
  for (const JobState state : {JobState::kPending, JobState::kRunning, JobState::kSuspended})
    SetNumber(job, fmt::format("{}_seconds", Name(state)), history.SecondsIn(state));
  Json reasons = Json::array();
  for (const ReasonTime& time : history.reasons) {
    Json reason;
    SetText(reason, "state", Name(time.state));
    SetText(reason, "reason_class", Name(time.reason_class));
    SetText(reason, "reason", time.reason);
    SetNumber(reason, "seconds", time.seconds);
    SetNumber(reason, "first_seen", time.first_seen);
    SetNumber(reason, "last_seen", time.last_seen);
    reasons.push_back(std::move(reason));
  }
  job["reasons"] = std::move(reasons);
}

void AddListing(const Job& listed, Json& job) {
  SetText(job, "native_state", listed.native_state);
  if (listed.state == JobState::kPending) {
    SetText(job, "reason_class", Name(listed.reason_class));
    SetText(job, "reason", listed.reason);
    SetNumber(job, "expected_start_time", listed.expected_start_time);
  }
}

void AddExceptions(const std::vector<std::string_view>& exceptions, Json& job) {
  Json& names = job["exceptions"] = Json::array();
  for (const std::string_view exception : exceptions) names.push_back(JsonLabel(exception));
}

void AddListedUse(const Job& listed, Json& job) {
  if (listed.state == JobState::kPending) return;
  const JobUsage& usage = listed.usage;
  SetNumber(job, "run_seconds", listed.run_seconds);
  SetNumber(job, "cpu_used_seconds", usage.cpu_seconds);
  SetRatio(job, "cpu_efficiency", CpuEfficiencySoFar(listed));
  SetNumber(job, "cpu_wasted_seconds",
            Unused(usage.measured_cpu_seconds, usage.measured_cpu_used_seconds));
  if (listed.state != JobState::kFinished) SetNumber(job, "memory_used_bytes", usage.memory_bytes);
  SetNumber(job, "memory_peak_bytes", usage.peak_memory_bytes);
  SetRatio(job, "memory_efficiency", Ratio(usage.peak_memory_bytes, listed.resources.memory_bytes));
  SetRatio(job, "time_efficiency", Ratio(listed.run_seconds, listed.time_limit_seconds));
  SetNumber(job, "gpu_utilization_ratio",
            Ratio(usage.measured_gpu_used_seconds, usage.measured_gpu_seconds));
  SetNumber(job, "gpu_wasted_seconds",
            Unused(usage.measured_gpu_seconds, usage.measured_gpu_used_seconds));
  SetNumber(job, "cpu_blocking_seconds", usage.blocking_cpu_seconds);
  SetNumber(job, "gpu_blocking_seconds", usage.blocking_gpu_seconds);
  SetNumber(job, "energy_joules", usage.energy_joules);
  SetRatio(job, "energy_metered_ratio",
           std::min(Ratio(usage.metered_seconds, listed.run_seconds), Amount(1)));
}

void AddRecordedUse(const FinishedJob& record, Json& job) {
  SetText(job, "outcome", Name(record.outcome));
  SetNumber(job, "exit_code", record.exit_code);
  SetNumber(job, "signal", record.signal);
  if (!record.start_time) return;
  Usage usage;
  SetMeasuredUsage(record, {}, usage);
  SetNumber(job, "run_seconds", RunSeconds(record));
  SetNumber(job, "cpu_used_seconds", record.cpu_seconds);
  SetRatio(job, "cpu_efficiency", CpuEfficiency(record));
  SetNumber(job, "cpu_wasted_seconds", usage[kCpuWasted]);
  SetNumber(job, "memory_peak_bytes", PeakMemory(record));
  SetRatio(job, "memory_efficiency", MemoryEfficiency(record));
  SetNumber(job, "memory_wasted_byte_seconds", WastedMemory(record));
  if (RanOutOfMemory(record)) job["ran_out_of_memory"] = true;
  SetRatio(job, "time_efficiency", TimeEfficiency(record));
  SetNumber(job, "gpu_utilization_ratio", GpuUtilization(record.measured));
  SetNumber(job, "gpu_wasted_seconds", usage[kGpuWasted]);
  SetNumber(job, "gpu_peak_utilization_ratio", Ratio(record.peak_gpus_busy, record.resources.gpus));
  SetNumber(job, "gpu_memory_peak_bytes", record.peak_gpu_memory_bytes);
  SetNumber(job, "cpu_blocking_seconds", usage[kCpuBlocking]);
  SetNumber(job, "gpu_blocking_seconds", usage[kGpuBlocking]);
  if (const JobEnergy energy = EnergyOf(record); energy.joules) {
    SetNumber(job, "energy_joules", energy.joules);
    SetRatio(job, "energy_metered_ratio", energy.share);
    job["energy_meters"] = MeterNames(energy.meters);
  }
}

void AddIdentity(const auto& known, const Owner& owner, const LabelPolicy& labels, Json& job) {
  SetText(job, "job_id", known.id);
  SetText(job, "name", labels.Shown("name", known.name));
  for (const OwnerField& field : kOwnerFields)
    SetText(job, field.label, labels.Shown(field.label, owner.*field.member));
  SetNumber(job, "submit_time", known.submit_time);
}

const Owner& OwnerOf(const Job& job) { return *job.owner; }
const Owner& OwnerOf(const FinishedJob& job) { return job.owner; }

// For a Job or a FinishedJob.
void AddRun(const auto& known, const LabelPolicy& labels, Json& job) {
  AddIdentity(known, OwnerOf(known), labels, job);
  SetNumber(job, "start_time", known.start_time);
  SetNumber(job, "end_time", known.end_time);
  SetNumber(job, "cpus", known.resources.cpus);
  SetNumber(job, "gpus", known.resources.gpus);
  SetNumber(job, "memory_bytes", known.resources.memory_bytes);
  SetNumber(job, "node_count", known.resources.nodes);
  SetNumber(job, "time_limit_seconds", known.time_limit_seconds);
  SetNumber(job, "tasks", static_cast<double>(known.tasks));
}

}  // namespace

Json JobJson(const JobFacts& facts, const LabelPolicy& labels, const ExceptionRules& rules) {
  Json job;
  if (facts.record != nullptr) {
    AddRun(*facts.record, labels, job);
    AddRecordedUse(*facts.record, job);
  } else if (facts.listed != nullptr) {
    AddRun(*facts.listed, labels, job);
    AddListedUse(*facts.listed, job);
  } else {
    AddIdentity(*facts.history, *facts.history->owner, labels, job);
  }
  if (facts.listed != nullptr) {
    AddListing(*facts.listed, job);
    SetNumber(job, "tasks", static_cast<double>(facts.listed->tasks));
    AddExceptions(ExceptionsOf(*facts.listed, rules, facts.record), job);
  } else if (facts.record != nullptr && IsUnderrun(*facts.record, rules)) {
    AddExceptions({kUnderrun}, job);
  }
  SetText(job, "state", Name(facts.listed != nullptr ? facts.listed->state : JobState::kFinished));
  if (facts.history != nullptr) AddHistory(*facts.history, job);
  return job;
}

void AddNodes(const std::vector<std::string>& nodes, Json& job) {
  for (const std::string& node : nodes) job["nodes"].push_back(JsonLabel(node));
}

}  // namespace batchsight
