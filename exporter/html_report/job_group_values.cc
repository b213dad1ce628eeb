#include "exporter/html_report/job_group_values.h"

#include "exporter/output/terminal_text.h"
#include "exporter/web/wording.h"
#include "fmt/format.h"
#include "fmt/ranges.h"

namespace batchsight {
namespace {

constexpr size_t kWidestGroupName = 60;

std::string GroupTitle(const JobGroup& group) {
  if (group.attempts == 1) return "Job " + group.id;
  if (group.is_one_array)
    return fmt::format("Array {}, {}", group.array_id, web::Counted(group.attempts, "task"));
  return fmt::format("{}, the last {}", web::Counted(group.attempts, "similar job"), group.id);
}

std::string UnusedInWords(const JobWaste& waste) {
  std::vector<std::string> parts;
  if (waste.cpu_seconds > 0) parts.push_back(web::Hours(waste.cpu_seconds) + " CPU hours");
  if (waste.gpu_seconds > 0) parts.push_back(web::Hours(waste.gpu_seconds) + " GPU hours");
  if (waste.memory_byte_seconds > 0)
    parts.push_back(web::Hours(Ratio(waste.memory_byte_seconds, kGibibyte)) +
                    " GiB hours of memory");
  return fmt::to_string(fmt::join(parts, ", "));
}

// Where the advice is below the request.
std::string SmallerRequest(const Needs& needs) {
  const Advice advice = Advise(needs);
  std::vector<std::string> parts;
  const auto add_count = [&](Amount advised, Amount asked, std::string_view noun) {
    if (advised && advised < asked)
      parts.push_back(
          fmt::format("{} instead of {}", web::Counted(*advised, noun), web::Count(asked)));
  };
  add_count(advice.cpus, needs.cpus.asked, "CPU");
  add_count(advice.gpus, needs.gpus.asked, "GPU");
  const Amount memory = Product(needs.node_memory_bytes.asked, needs.nodes);
  if (advice.memory_bytes && advice.memory_bytes < memory)
    parts.push_back(
        fmt::format("{} instead of {}", web::Bytes(advice.memory_bytes), web::Bytes(memory)));
  return fmt::to_string(fmt::join(parts, ", "));
}

}  // namespace

Json JobGroupValues(const JobGroup& group, const Owner& owner, const LabelPolicy& labels) {
  const JobWaste& waste = group.waste;
  return {
      {"title", GroupTitle(group)},
      {"name", CutToColumns(Printable(labels.Shown("name", group.name)), kWidestGroupName)},
      {"user", labels.Shown("user", owner.user)},
      {"cpu_efficiency", web::Percent(Ratio(group.cpu_used_seconds, group.cpu_measured_seconds))},
      {"unused", UnusedInWords(waste)},
      {"unused_cpu_hours", web::Hours(waste.cpu_seconds)},
      {"unused_gpu_hours", web::Hours(waste.gpu_seconds)},
      {"unused_memory_gib_hours", web::Hours(Ratio(waste.memory_byte_seconds, kGibibyte))},
      {"smaller_request", SmallerRequest(group.needs)},
  };
}

}  // namespace batchsight
