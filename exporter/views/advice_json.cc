#include "exporter/views/advice_json.h"

#include <cmath>
#include <string>
#include <vector>

#include "exporter/accounting/wait_comparison.h"
#include "exporter/output/quantities.h"
#include "exporter/views/json_values.h"
#include "exporter/views/request_lines.h"
#include "fmt/format.h"
#include "fmt/ranges.h"

namespace batchsight {
namespace {

std::string DescribeCount(double count) {
  return fmt::format("{:.12g}", std::round(count * 100) / 100);
}

// Empty if there is nothing to say.
std::string EvidenceOn(std::string_view resource, const Need& need, Amount advised,
                       std::string (*describe)(double)) {
  if (need.too_little)
    return fmt::format("{}: it ran out of the {} that it asked for.", resource,
                       describe(*need.too_little));
  if (!advised && need.asked && need.used > need.asked && need.measured >= 1) {
    return fmt::format("{}: it used {}, which is more than the {} that it asked for.", resource,
                       describe(*need.used), describe(*need.asked));
  }
  if (!advised || !need.used) return "";
  return fmt::format("{}: it used {}{}.", resource, describe(*need.used),
                     need.asked ? " of " + describe(*need.asked) : "");
}

std::vector<std::string> EvidenceOf(const Advice& advice, const Needs& needs) {
  std::vector<std::string> sentences = {
      EvidenceOn("CPUs", needs.cpus, advice.cpus, DescribeCount),
      EvidenceOn("GPUs", needs.gpus, advice.gpus, DescribeCount),
      EvidenceOn(needs.nodes > 1 ? "Memory on a node" : "Memory", needs.node_memory_bytes,
                 advice.memory_bytes, DescribeBytes),
      EvidenceOn("Time", needs.seconds, advice.time_limit_seconds, DescribeSeconds)};
  std::erase(sentences, "");
  if (needs.is_unfinished) return sentences;
  if (needs.completed > 1) {
    sentences.push_back(
        fmt::format("Each figure is the highest among {:.0f} completed tasks.", needs.completed));
  }
  sentences.emplace_back(needs.has_node_evidence ? "Its nodes measured this."
                                                 : "This is from the scheduler's accounting.");
  return sentences;
}

Json WaitsJson(const WaitsOfSize& waits) {
  Json object;
  SetNumber(object, "cpus", waits.size.cpus);
  SetNumber(object, "gpus", waits.size.gpus);
  SetNumber(object, "memory_bytes", waits.size.memory_bytes);
  SetNumber(object, "time_limit_seconds", waits.size.time_limit_seconds);
  SetNumber(object, "jobs", waits.jobs);
  SetNumber(object, "median_wait_seconds", waits.median_seconds);
  return object;
}

std::string DescribeWaits(const WaitsOfSize& waits, bool names_gpus) {
  const JobSize& size = waits.size;
  std::vector<std::string> parts;
  const auto add_count = [&](double count, std::string_view noun) {
    parts.push_back(fmt::format("{} {}{}", DescribeCount(count), noun, count == 1 ? "" : "s"));
  };
  if (size.cpus) add_count(*size.cpus, "CPU");
  if (size.gpus && names_gpus) add_count(*size.gpus, "GPU");
  if (size.memory_bytes) parts.push_back(DescribeBytes(*size.memory_bytes));
  if (size.time_limit_seconds) parts.push_back(DescribeSeconds(*size.time_limit_seconds));
  return fmt::format(
      "{} for {:.0f} jobs of about {}",
      waits.median_seconds > 0 ? DescribeSeconds(waits.median_seconds) : "under a minute",
      waits.jobs, fmt::join(parts, ", "));
}

}  // namespace

void AddAdvice(const Needs& needs, std::string_view scheduler, Json& job) {
  const Advice advice = Advise(needs);
  if (advice.empty()) return;
  Json& object = job["advice"];
  SetNumber(object, "cpus", advice.cpus);
  SetNumber(object, "gpus", advice.gpus);
  SetNumber(object, "memory_bytes", advice.memory_bytes);
  SetNumber(object, "time_limit_seconds", advice.time_limit_seconds);
  object["lines"] = RequestLines(advice, needs, scheduler);
  object["evidence"] = EvidenceOf(advice, needs);
}

void AddWaitComparison(const Needs& needs, const WaitsByQueue& waits, std::string_view queue,
                       Json& job) {
  const auto in_queue = waits.find(queue);
  if (in_queue == waits.end() || !job.contains("advice")) return;
  const std::optional<WaitComparison> comparison = CompareWaits(needs, in_queue->second);
  if (!comparison) return;
  const auto& [asked, needed] = *comparison;
  Json& advice = job["advice"];
  advice["wait_comparison"] = {{"asked", WaitsJson(asked)}, {"needed", WaitsJson(needed)}};
  const bool has_gpus = asked.size.gpus > 0;
  Json& evidence = advice["evidence"];
  evidence.push_back(
      fmt::format("Median wait at the size asked for: {}.", DescribeWaits(asked, has_gpus)));
  evidence.push_back(
      fmt::format("Median wait at the size needed: {}.", DescribeWaits(needed, has_gpus)));
  evidence.push_back("The waits compare past jobs in this queue, and are no promise.");
}

}  // namespace batchsight
