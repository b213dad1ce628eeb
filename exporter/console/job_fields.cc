#include "exporter/console/job_fields.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>
#include <utility>

#include "exporter/console/exporter_client.h"
#include "exporter/output/quantities.h"
#include "exporter/views/job_json.h"
#include "exporter/views/summary_json.h"
#include "fmt/format.h"
#include "scrapers/text/values.h"

namespace batchsight::console {
namespace {

constexpr size_t kWidestName = 24;

Amount Between(Instant from, Instant to) {
  return from && to ? Amount(std::max(0.0, std::floor(*to - *from))) : std::nullopt;
}

Amount RunSeconds(const Job& job, double now) {
  if (job.state == JobState::kPending) return std::nullopt;
  if (job.run_seconds) return job.run_seconds;
  return Between(job.start_time, job.state == JobState::kFinished ? job.end_time : now);
}

Amount WaitSeconds(const Job& job, double now) {
  return Between(job.submit_time, job.state == JobState::kPending ? now : job.start_time);
}

// The one that exists, or else the likeliest.
std::string FileAmong(const Places& places) {
  std::string likeliest;
  for (const std::string& place : places) {
    std::string path = LocalPath(place);
    std::error_code ignored;
    if (std::filesystem::is_regular_file(path, ignored)) return path;
    if (likeliest.empty() && !std::filesystem::is_directory(path, ignored)) likeliest = path;
  }
  return likeliest;
}

// The outcome if it is known, and otherwise the state.
std::string_view StatusOf(const Fields& row) {
  const std::string_view outcome = TextOf(row, "outcome");
  return outcome.empty() ? TextOf(row, "state") : outcome;
}

std::vector<Fields> WithStatus(std::vector<Fields> rows) {
  for (Fields& row : rows) row.push_back(TextField("status", std::string(StatusOf(row))));
  return rows;
}

}  // namespace

Fields JobFields(const Console& console, const Job& job) {
  const double now = console.Now();
  const absl::TimeZone zone = console.io.clock.Zone();
  const bool is_pending = job.state == JobState::kPending;
  Fields fields = {
      TextField("job_id", job.id),
      CountField("tasks", static_cast<double>(job.tasks)),
      TextField("name", job.name),
      TextField("state", Name(job.state)),
      TextField("native_state", job.native_state),
      TextField("reason", job.reason),
      TextField("reason_class", is_pending ? Name(job.reason_class) : ""),
      CountField("cpus", job.resources.cpus),
      CountField("gpus", job.resources.gpus),
      BytesField("memory_bytes", job.resources.memory_bytes),
      CountField("node_count", job.resources.nodes),
      ListField("nodes", job.nodes),
      TimeField("submit_time", job.submit_time, zone),
      TimeField("start_time", job.start_time, zone),
      SecondsField("time_seconds", is_pending ? WaitSeconds(job, now) : RunSeconds(job, now)),
      SecondsField("time_limit_seconds", job.time_limit_seconds),
  };
  for (const OwnerField& field : kOwnerFields) {
    fields.push_back(TextField(field.label, (*job.owner).*field.member));
  }
  return fields;
}

Fields DetailFields(const Console& console, const JobDetail& detail, const Json& known) {
  const Job& job = detail.job;
  const absl::TimeZone zone = console.io.clock.Zone();
  const Amount run = RunSeconds(job, console.Now());
  const auto seconds = [&](std::string_view key) {
    return SecondsField(key, NumberIn(known, key));
  };
  const auto bytes = [&](std::string_view key) { return BytesField(key, NumberIn(known, key)); };
  const auto count = [&](std::string_view key) { return CountField(key, NumberIn(known, key)); };
  const auto share = [&](std::string_view key) { return RatioField(key, NumberIn(known, key), 1); };
  Field energy = count("energy_joules");
  if (const Amount joules = NumberIn(known, "energy_joules")) energy.text = DescribeJoules(*joules);
  Fields fields = JobFields(console, job);
  fields.insert(fields.end(), {
                                  TextField("outcome", detail.outcome ? Name(*detail.outcome) : ""),
                                  CountField("exit_code", detail.exit_code),
                                  CountField("signal", detail.signal),
                                  CountField("priority", job.priority),
                                  TimeField("expected_start_time", job.expected_start_time, zone),
                                  TimeField("end_time", job.end_time, zone),
                                  SecondsField("wait_seconds", WaitSeconds(job, console.Now())),
                                  SecondsField("run_seconds", run),
                                  seconds("cpu_used_seconds"),
                                  bytes("memory_used_bytes"),
                                  bytes("memory_peak_bytes"),
                                  bytes("node_memory_peak_bytes"),
                                  count("least_busy_node_cpus"),
                                  count("most_busy_node_cpus"),
                                  seconds("outside_cpu_seconds"),
                                  count("idle_gpus"),
                                  count("gpus_used"),
                                  share("gpu_peak_utilization_ratio"),
                                  bytes("gpu_memory_peak_bytes"),
                                  share("cpu_efficiency"),
                                  share("memory_efficiency"),
                                  share("gpu_utilization_ratio"),
                                  seconds("cpu_wasted_seconds"),
                                  seconds("gpu_wasted_seconds"),
                                  seconds("cpu_blocking_seconds"),
                                  seconds("gpu_blocking_seconds"),
                                  energy,
                                  share("energy_metered_ratio"),
                                  ListField("energy_meters", TextsIn(known, "energy_meters")),
                                  RatioField("time_efficiency", run, job.time_limit_seconds),
                                  TextField("command", detail.command),
                                  TextField("directory", LocalPath(detail.directory)),
                                  TextField("stdout", FileAmong(detail.out)),
                                  TextField("stderr", FileAmong(detail.err)),
                              });
  if (known.contains("ran_out_of_memory"))
    std::ranges::find(fields, "memory_efficiency", &Field::key)->text = "ran out";
  return fields;
}

std::optional<FinishedJob> RecordOf(const JobDetail& detail) {
  const Job& job = detail.job;
  if (detail.record) return detail.record;
  if (job.state != JobState::kFinished || !detail.outcome) return std::nullopt;
  const Instant end = job.end_time ? job.end_time : job.start_time;
  return FinishedJob{.id = job.id.str(),
                     .array_id = job.array_id.str(),
                     .tasks = job.tasks,
                     .name = job.name.str(),
                     .owner = *job.owner,
                     .outcome = *detail.outcome,
                     .exit_code = detail.exit_code,
                     .signal = detail.signal,
                     .resources = job.resources,
                     .cpu_seconds = job.usage.cpu_seconds,
                     .peak_memory_bytes = job.usage.peak_memory_bytes,
                     .nodes = job.nodes,
                     .submit_time = job.submit_time,
                     .start_time = job.end_time || job.run_seconds ? job.start_time : Instant(),
                     .end_time = end.value_or(0),
                     .run_seconds = job.run_seconds,
                     .time_limit_seconds = job.time_limit_seconds};
}

Json LocalJson(const Console& console, const JobDetail& detail) {
  Job job = detail.job;
  job.run_seconds = RunSeconds(job, console.Now());
  const std::optional<FinishedJob> record = RecordOf(detail);
  Json known = JobJson({&job, nullptr, record ? &*record : nullptr}, {}, {});
  AddSummary(nullptr, record ? &*record : nullptr, known);
  // Only the exporter judges.
  known.erase("exceptions");
  return known;
}

std::string FinishedTable(const std::vector<Fields>& rows) {
  std::vector<Column> columns = {{"ID", "job_id"},
                                 {"TASKS", "tasks"},
                                 {"NAME", "name", kWidestName},
                                 {"USER", "user"},
                                 {"QUEUE", "queue"},
                                 {"OUTCOME", "status"},
                                 {"EXIT", "exit_code"},
                                 {"SLOTS", "cpus"},
                                 {"RAN", "run_seconds"},
                                 {"CPU", "cpu_efficiency"},
                                 {"MEMORY", "memory_efficiency"},
                                 {"GPU", "gpu_utilization_ratio"},
                                 {"WASTED_CPU", "cpu_wasted_seconds"},
                                 {"WASTED_GPU", "gpu_wasted_seconds"},
                                 {"ENDED", "end_time"},
                                 {"REASON", "reason"}};
  std::erase_if(columns, [&](const Column& column) {
    const bool is_optional =
        column.key.starts_with("gpu_") || column.key == "reason" || column.key == "tasks";
    const std::string_view usual = column.key == "tasks" ? "1" : "";
    return is_optional && std::ranges::all_of(rows, [&](const Fields& row) {
             return TextOf(row, column.key) == usual;
           });
  });
  return TextTable(columns, WithStatus(rows));
}

Counts CountsOf(const std::vector<Fields>& rows) {
  Counts counts;
  for (const Fields& row : rows)
    counts[std::string(StatusOf(row))] += ParseCount(TextOf(row, "tasks")).value_or(1);
  return counts;
}

double Total(const Counts& counts) {
  double total = 0;
  for (const auto& [status, count] : counts) total += count;
  return total;
}

std::string Tally(const Counts& counts, std::string_view noun) {
  const double all = Total(counts);
  std::string text = fmt::format("{:.0f} {}{}", all, noun, all == 1 ? "" : "s");
  for (const auto& [status, count] : counts)
    text += fmt::format("{} {:.0f} {}", status == counts.begin()->first ? ":" : ",", count, status);
  return text + ".\n";
}

std::string JobTable(const std::vector<Fields>& rows) {
  std::vector<Column> columns = {{"ID", "job_id"},         {"NAME", "name", kWidestName},
                                 {"STATE", "status"},      {"USER", "user"},
                                 {"QUEUE", "queue"},       {"SLOTS", "cpus"},
                                 {"TIME", "time_seconds"}, {"LIMIT", "time_limit_seconds"},
                                 {"REASON", "reason"}};
  if (std::ranges::any_of(rows, [](const Fields& row) { return TextOf(row, "tasks") != "1"; })) {
    columns.insert(columns.begin() + 1, {"TASKS", "tasks"});
  }
  return TextTable(columns, WithStatus(rows));
}

}  // namespace batchsight::console
