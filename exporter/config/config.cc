#include "exporter/config/config.h"

#include <algorithm>
#include <cmath>

#include "exporter/config/access_config.h"
#include "exporter/config/accounting_config.h"
#include "exporter/config/autoscaler_config.h"
#include "exporter/config/disk_config.h"
#include "exporter/config/energy_config.h"
#include "exporter/config/exception_config.h"
#include "exporter/config/label_config.h"
#include "exporter/config/setting.h"
#include "fmt/format.h"
#include "re2/re2.h"
#include "scrapers/text/strings.h"

namespace batchsight {
namespace {

void ReadHostGroups(const Setting& setting, std::vector<HostGroupPattern>& host_groups) {
  for (const auto& [group, patterns] : setting.Entries()) {
    for (const Setting& item : patterns.Items()) {
      auto pattern = ReadPattern(item);
      if (RE2::PartialMatch(pattern->pattern(), R"(\[[\d,-]*(\d\d-\d|\d-\d\d))")) {
        item.Fail(
            "this is a regular expression, not a host range: write it like node0[1-9]|node1[0-6]");
      }
      host_groups.push_back({group, std::move(pattern)});
    }
  }
}

void ReadSchedulers(const Setting& top, SchedulerSettings& settings) {
  const Setting gridengine = top["gridengine"];
  gridengine.AllowKeys({"gpu_resource", "memory_resource"});
  gridengine["gpu_resource"].ReadText(settings.gridengine.gpu_resource);
  gridengine["memory_resource"].ReadText(settings.gridengine.memory_resource);

  top["lsf"].AllowKeys({"job_group_level"});
  const Setting level = top["lsf"]["job_group_level"];
  double depth = settings.lsf.job_group_level;
  level.ReadNumber(depth);
  if (depth > 100 || depth != std::floor(depth))
    return level.Fail("expected a whole number up to 100");
  settings.lsf.job_group_level = static_cast<int>(depth);
}

void ReadSources(const Setting& setting, PollOptions& poll) {
  setting.AllowKeys({kSourceNames.begin(), kSourceNames.end()});
  for (const auto& [name, source] : setting.Entries()) {
    source.AllowKeys({"interval"});
    if (name == "disk") source.Fail("each entry under disk has an interval of its own");
    const Setting interval = source["interval"];
    if (!interval.present()) continue;
    interval.ReadSeconds(poll.source_intervals[name]);
    if (poll.source_intervals[name] < kShortestInterval) interval.Fail("must be at least 10ms");
  }
}

}  // namespace

absl::Status ReadConfigFile(Config& config) {
  if (config.config_file.empty()) return absl::OkStatus();
  return ReadYamlFile(config.config_file, [&](const Setting& top) {
    top.AllowKeys({
        "access",
        "accounting",
        "autoscaler",
        "billing",
        "budgets",
        "digest",
        "disk",
        "energy",
        "exceptions",
        "gridengine",
        "host_groups",
        "labels",
        "lsf",
        "pending_history",
        "prometheus",
        "sources",
    });
    for (const auto& [key, value] : top.Entries()) config.file_keys[key] = value.Dump();
    config.access = ReadAccess(top["access"]);
    ReadSchedulers(top, config.schedulers);
    ReadAccounting(top, config.accounting);
    config.digest = ReadDigest(top["digest"]);
    config.metrics.exceptions = ReadExceptionRules(top);
    config.metrics.autoscaler = ReadAutoscaler(top["autoscaler"]);
    config.metrics.energy = ReadEnergy(top["energy"]);
    ReadHostGroups(top["host_groups"], config.metrics.host_groups);
    config.filesystems = ReadFilesystems(top["disk"]);
    config.metrics.labels = ReadLabelPolicy(top["labels"]);
    ReadPrometheus(top["prometheus"], config.prometheus);
    ReadSources(top["sources"], config.poll);
  });
}

}  // namespace batchsight
