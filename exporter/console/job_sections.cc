#include "exporter/console/job_sections.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "exporter/console/exporter_client.h"
#include "exporter/output/terminal_text.h"
#include "fmt/format.h"

namespace batchsight::console {
namespace {

struct Line {
  std::string_view heading;
  std::string_view label;
  std::string_view key;
  std::string_view source;  // The member of `sources` that says who measured it.
};

constexpr Line kLines[] = {
    {"Job", "Id", "job_id"},
    {"Job", "Name", "name"},
    {"Job", "State", "state"},
    {"Job", "Native state", "native_state"},
    {"Job", "Reason", "reason"},
    {"Job", "Outcome", "outcome"},
    {"Job", "Exit code", "exit_code"},
    {"Job", "Signal", "signal"},
    {"Job", "Exceptions", "exceptions"},
    {"Job", "Has had", "past_exceptions"},
    {"Job", "User", "user"},
    {"Job", "Group", "group"},
    {"Job", "Account", "account"},
    {"Job", "Project", "project"},
    {"Job", "Department", "department"},
    {"Job", "Job group", "job_group"},
    {"Request", "Queue", "queue"},
    {"Request", "QOS", "qos"},
    {"Request", "Application", "application"},
    {"Request", "Tasks", "tasks"},
    {"Request", "CPUs", "cpus"},
    {"Request", "GPUs", "gpus"},
    {"Request", "Memory", "memory_bytes"},
    {"Request", "Nodes", "node_count"},
    {"Request", "Time limit", "time_limit_seconds"},
    {"Request", "Priority", "priority"},
    {"Request", "Command", "command"},
    {"Placement", "Nodes", "nodes"},
    {"Placement", "Directory", "directory"},
    {"Placement", "Output", "stdout"},
    {"Placement", "Errors", "stderr"},
    {"Times", "Submitted", "submit_time"},
    {"Times", "Expected start", "expected_start_time"},
    {"Times", "Started", "start_time"},
    {"Times", "Ended", "end_time"},
    {"Times", "Waited", "wait_seconds"},
    {"Times", "Ran", "run_seconds"},
    {"Use", "CPU time", "cpu_used_seconds", "cpu"},
    {"Use", "Outside cgroups", "outside_cpu_seconds"},
    {"Use", "Least busy node", "least_busy_node_cpus"},
    {"Use", "Most busy node", "most_busy_node_cpus"},
    {"Use", "Memory now", "memory_used_bytes"},
    {"Use", "Peak memory", "memory_peak_bytes", "memory"},
    {"Use", "On fullest node", "node_memory_peak_bytes"},
    {"Use", "GPUs ever used", "gpus_used"},
    {"Use", "GPUs idle now", "idle_gpus"},
    {"Use", "Peak GPU use", "gpu_peak_utilization_ratio"},
    {"Use", "Peak GPU memory", "gpu_memory_peak_bytes"},
    {"Efficiency", "CPU", "cpu_efficiency"},
    {"Efficiency", "Memory", "memory_efficiency"},
    {"Efficiency", "GPU", "gpu_utilization_ratio", "gpu"},
    {"Efficiency", "Time", "time_efficiency"},
    {"Waste", "CPU time", "cpu_wasted_seconds"},
    {"Waste", "GPU time", "gpu_wasted_seconds"},
    {"Waste that waiting jobs could have used (an estimate)", "CPU time", "cpu_blocking_seconds"},
    {"Waste that waiting jobs could have used (an estimate)", "GPU time", "gpu_blocking_seconds"},
    {"Energy", "Its share", "energy_joules"},
    {"Energy", "Run metered", "energy_metered_ratio"},
    {"Energy", "Meters", "energy_meters"},
};

std::string IndentedLines(const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines) text += fmt::format("  {}\n", Printable(line));
  return text;
}

// A bar for each period, as high as its share of `whole` or, without that, of the highest.
std::string Bars(const Json& values, Amount whole) {
  constexpr std::array kBars = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  for (const Json& value : values) {
    if (value.is_number()) whole = std::max(whole, Amount(value.get<double>()));
  }
  std::string bars;
  for (const Json& value : values) {
    const double share = value.is_number() && whole > 0 ? value.get<double>() / *whole : 0;
    const auto height = static_cast<size_t>(std::round(std::max(0.0, share) * (kBars.size() - 1)));
    bars += value.is_number() ? kBars.at(height) : " ";
  }
  return bars;
}

}  // namespace

std::string DescribeFields(const Fields& fields, const Json& known) {
  const bool is_on_one_node = !(NumberIn(known, "node_count") > 1);
  std::string text;
  std::string_view heading;
  for (const Line& line : kLines) {
    std::string value(TextOf(fields, line.key));
    const bool compares_nodes =
        line.key.ends_with("_node_cpus") || line.key.starts_with("node_memory");
    if (value.empty() || (line.key == "tasks" && value == "1") ||
        (compares_nodes && is_on_one_node))
      continue;
    if (line.key.ends_with("_node_cpus")) value += " CPUs";
    if (const std::string source = TextIn(MemberOf(known, "sources"), line.source); !source.empty())
      value +=
          fmt::format("  (from {}{})", source == "accounting" ? "" : "the ", Printable(source));
    if (std::exchange(heading, line.heading) != line.heading) text.append(heading).append("\n");
    text += fmt::format("  {:<16}{}\n", line.label, value);
  }
  return text;
}

std::string DescribeGpus(const Json& known) {
  std::vector<Fields> rows;
  for (const Json& gpu : ListIn(known, "each_gpu")) {
    rows.push_back({TextField("node", TextIn(gpu, "node")), TextField("gpu", TextIn(gpu, "gpu")),
                    RatioField("mean", NumberIn(gpu, "utilization_ratio"), 1),
                    RatioField("peak", NumberIn(gpu, "peak_utilization_ratio"), 1),
                    BytesField("memory", NumberIn(gpu, "memory_peak_bytes")),
                    TextField("timeline", Bars(ListIn(gpu, "timeline"), 1))});
  }
  if (rows.empty()) return "";
  return "Each GPU\n" + TextTable({{"NODE", "node"},
                                   {"GPU", "gpu"},
                                   {"MEAN", "mean"},
                                   {"PEAK", "peak"},
                                   {"MEMORY", "memory"},
                                   {"TIMELINE", "timeline"}},
                                  rows, "  ");
}

std::string DescribeTimeline(const Json& known) {
  const Json& timeline = MemberOf(known, "timeline");
  std::string text;
  const auto add = [&](std::string_view label, std::string_view key, Amount whole) {
    const Json& values = ListIn(timeline, key);
    if (!values.empty()) text += fmt::format("  {:<16}{}\n", label, Bars(values, whole));
  };
  add("CPU", "cpus", NumberIn(known, "cpus"));
  add("Memory", "memory_bytes", NumberIn(known, "memory_bytes"));
  add("GPU", "gpu_utilization_ratio", 1);
  if (text.empty()) return "";
  return fmt::format("Timeline, against the request; each bar is {}\n{}",
                     SecondsField("", NumberIn(timeline, "step_seconds")).text, text);
}

std::string DescribeExplanation(const Json& known) {
  const std::vector<std::string> sentences = TextsIn(MemberOf(known, "explanation"), "sentences");
  return sentences.empty() ? "" : "Why it waits\n" + IndentedLines(sentences);
}

std::string DescribeAdvice(const Json& known) {
  const Json& advice = MemberOf(known, "advice");
  if (!advice.is_object()) return "";
  std::string text = "Advice\n" + IndentedLines(TextsIn(advice, "evidence"));
  const std::vector<std::string> lines = TextsIn(advice, "lines");
  if (!lines.empty()) text += "Next time, in place of the lines that ask for the same\n";
  // A scheduler reads such a line only if nothing stands before it.
  for (const std::string& line : lines) text += Printable(line) + '\n';
  return text;
}

}  // namespace batchsight::console
