#include "exporter/config/live_options.h"

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

#include "scrapers/text/strings.h"
#include "spdlog/spdlog.h"

namespace batchsight {
namespace {

void WarnOfKeysThatNeedARestart(const Config& running, const Config& edited) {
  std::vector<std::pair<std::string, std::string>> differences;
  std::ranges::set_symmetric_difference(running.file_keys, edited.file_keys,
                                        std::back_inserter(differences));
  std::set<std::string> handled = {"autoscaler",  "digest", "energy",         "exceptions",
                                   "host_groups", "labels", "pending_history"};
  for (const auto& [key, text] : differences) {
    if (handled.insert(key).second)
      spdlog::warn("{}: the change to {} takes effect only at a restart", running.config_file, key);
  }
}

}  // namespace

LiveOptions::LiveOptions(const Config& config)
    : config_(config), options_(std::make_shared<MetricsOptions>(config.metrics)) {}

std::shared_ptr<const MetricsOptions> LiveOptions::Get() const {
  const std::lock_guard lock(mutex_);
  return options_;
}

void LiveOptions::Reload() {
  if (config_.config_file.empty()) return spdlog::info("there is no --config.file to reload");
  Config edited = config_;
  // A key that has left the file goes back to its default.
  edited.metrics.exceptions = {};
  edited.metrics.host_groups = {};
  edited.metrics.labels = {};
  edited.file_keys = {};
  const absl::Status read = ReadConfigFile(edited);

  const std::lock_guard lock(mutex_);
  last_reload_successful_ = read.ok();
  if (!read.ok()) return spdlog::error("the old configuration stays in force: {}", MessageOf(read));
  options_ = std::make_shared<MetricsOptions>(edited.metrics);
  WarnOfKeysThatNeedARestart(config_, edited);
  spdlog::info("reloaded {}", config_.config_file);
}

std::optional<bool> LiveOptions::last_reload_successful() const {
  if (config_.config_file.empty()) return std::nullopt;
  const std::lock_guard lock(mutex_);
  return last_reload_successful_;
}

}  // namespace batchsight
