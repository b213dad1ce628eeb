#include "exporter/config/config.h"

#include <algorithm>
#include <cmath>

#include "exporter/config/accounting_config.h"
#include "exporter/config/disk_config.h"
#include "exporter/config/label_config.h"
#include "exporter/config/setting.h"
#include "fmt/format.h"
#include "re2/re2.h"
#include "scrapers/text/strings.h"

namespace batchsight {
namespace {

void ReadThresholds(const Setting& setting, Thresholds& thresholds) {
  const Setting idle = setting["idle"];
  idle.AllowKeys({"window", "below"});
  idle["window"].ReadSeconds(thresholds.idle_window);
  idle["below"].ReadRatio(thresholds.idle_below);

  const Setting overrun = setting["overrun"];
  overrun.AllowKeys({"after", "grace"});
  overrun["grace"].ReadSeconds(thresholds.overrun_grace);
  if (const Setting after = overrun["after"]; after.present()) {
    std::string text;
    after.ReadText(text);
    thresholds.overrun_after.reset();
    if (!EqualsIgnoreCase(text, "never")) after.ReadSeconds(thresholds.overrun_after.emplace());
    if (thresholds.overrun_after == 0)
      after.Fail("0 would flag every job; write \"never\" for no threshold");
  }

  const Setting underrun = setting["underrun"];
  underrun.AllowKeys({"before"});
  underrun["before"].ReadSeconds(thresholds.underrun_before);
}

void ReadExceptions(const Setting& setting, ExceptionRules& rules) {
  setting.AllowKeys({"idle", "overrun", "underrun", "queues"});
  ReadThresholds(setting, rules.general);
  for (const auto& [queue, changes] : setting["queues"].Entries()) {
    changes.AllowKeys({"idle", "overrun", "underrun"});
    ReadThresholds(changes, rules.queues[queue] = rules.general);
  }
}

void ReadHostGroups(const Setting& setting, std::vector<HostGroupPattern>& host_groups) {
  for (const auto& [group, patterns] : setting.Entries()) {
    for (const Setting& item : patterns.Items()) {
      std::string text;
      item.ReadText(text);
      auto pattern = std::make_shared<RE2>(text, RE2::Quiet);
      if (!pattern->ok()) item.Fail(fmt::format("not a regular expression: {}", pattern->error()));
      // These are valid, but do not mean what a shell or a scheduler would take them for.
      if (RE2::PartialMatch(text, R"((^|[^\\])[-\w]\*)"))
        item.Fail("this is a regular expression: write .* for any text");
      if (RE2::PartialMatch(text, R"(\[[\d,-]*(\d\d-\d|\d-\d\d))")) {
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
        "accounting",
        "billing",
        "budgets",
        "disk",
        "exceptions",
        "gridengine",
        "host_groups",
        "labels",
        "lsf",
        "sources",
    });
    for (const auto& [key, value] : top.Entries()) config.file_keys[key] = value.Dump();
    ReadSchedulers(top, config.schedulers);
    ReadAccounting(top, config.accounting);
    ReadExceptions(top["exceptions"], config.metrics.exceptions);
    ReadHostGroups(top["host_groups"], config.metrics.host_groups);
    config.filesystems = ReadFilesystems(top["disk"]);
    config.metrics.labels = ReadLabelPolicy(top["labels"]);
    ReadSources(top["sources"], config.poll);
  });
}

}  // namespace batchsight
