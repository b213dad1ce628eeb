#include "scrapers/lsf/requirement.h"

#include <cmath>

#include "scrapers/text/strings.h"
#include "scrapers/text/values.h"

namespace batchsight::lsf {
namespace {

// The value of `key`, which includes its "=", in the section that `opening` starts.
std::string_view Member(std::string_view requirement, std::string_view opening,
                        std::string_view key) {
  for (size_t start = requirement.find(opening); start != kNone;
       start = requirement.find(opening)) {
    requirement.remove_prefix(start + opening.size());
    const std::string_view section = requirement.substr(0, requirement.find(']'));
    for (size_t at = section.find(key); at != kNone; at = section.find(key, at + 1)) {
      if (at > 0 && !Contains(":, |", section.substr(at - 1, 1))) continue;
      const std::string_view value = section.substr(at + key.size());
      return Trim(value.substr(0, value.find_first_of(":,|")));
    }
    requirement.remove_prefix(section.size());
  }
  return {};
}

Amount HostsAskedFor(std::string_view requirement, Amount tasks) {
  if (tasks == 1 || Member(requirement, "span[", "hosts=") == "1") return 1;
  const Amount per_host = ParseCount(Member(requirement, "span[", "ptile="));
  return tasks && per_host >= 1 ? Amount(std::ceil(*tasks / *per_host)) : std::nullopt;
}

// `amount` is such as "512.00", "2G" or "2.00/host".
Amount OverWholeJob(std::string_view amount, double unit, bool per_task,
                    const Resources& resources) {
  Amount copies = per_task ? resources.cpus : resources.nodes;
  if (amount.ends_with("/job")) copies = 1;
  if (amount.ends_with("/host")) copies = resources.nodes;
  if (amount.ends_with("/task")) copies = resources.cpus;
  if (!copies) return std::nullopt;
  return Times(ParseBytes(amount.substr(0, amount.find('/')), unit), *copies);
}

}  // namespace

void ApplyRequirement(std::string_view requirement, const JobRules& rules, Resources& resources) {
  if (!resources.nodes) resources.nodes = HostsAskedFor(requirement, resources.cpus);
  if (requirement.empty()) return;
  const std::string_view gpus = Member(requirement, "rusage[", "ngpus_physical=");
  if (gpus.empty()) resources.gpus = 0;
  // The parts of "1*{...} + 4*{...}" have amounts of their own, on hosts that we cannot tell apart.
  if (Contains(requirement, "{")) return;
  if (!gpus.empty()) resources.gpus = OverWholeJob(gpus, 1, false, resources);
  resources.memory_bytes =
      OverWholeJob(Member(requirement, "rusage[", "mem="), rules.memory_unit_bytes,
                   rules.reserves_per_task, resources);
}

}  // namespace batchsight::lsf
