#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "exporter/access/options.h"
#include "exporter/accounting/options.h"
#include "exporter/config/digest_config.h"
#include "exporter/config/prometheus_config.h"
#include "exporter/metrics/options.h"
#include "exporter/polling/options.h"
#include "scrapers/quota/settings.h"
#include "scrapers/source/settings.h"

namespace batchsight {

// Every scheduler's sources: the NAME of --collector.NAME and of `sources.NAME`.
inline constexpr auto kSourceNames = std::to_array<std::string_view>({
    "jobs",
    "nodes",
    "queues",
    "owners",
    "reservations",
    "licenses",
    "quotas",
    "fairshare",
    "disk",
    "scheduler",
    "allocations",
    "limits",
    "priorities",
    "ganglia",
    "usage",
    "prometheus",
    "autoscaler",
    "accounting",
});

// The flags and the configuration file together. Empty text means not given.
struct Config {
  std::string scheduler;
  std::string cluster;
  std::string config_file;
  std::string listen_address = "127.0.0.1:10341";
  std::string web_config_file;
  std::string external_url;  // Without a last slash.
  std::string path_prefix;   // Of that: empty, or from and without a last slash.
  AccessOptions access;
  int node_port = 10342;    // In the targets of /sd.
  std::string grafana_url;  // Without a last slash.
  std::string log_level = "info";
  std::string log_format = "logfmt";
  std::string record_directory;
  std::string replay_directory;
  std::string ganglia_address;
  std::string ganglia_cluster;
  PrometheusOptions prometheus;
  SchedulerSettings schedulers;
  std::vector<quota::FilesystemSettings> filesystems;
  AccountingOptions accounting;
  DigestOptions digest;
  PollOptions poll;
  MetricsOptions metrics;
  std::map<std::string, std::string> file_keys;  // The text of each top key, to notice changes.
};

inline constexpr double kShortestInterval = 0.01;

// Adds the contents of `config.config_file`, if there is one. Errors name file, line and key.
absl::Status ReadConfigFile(Config& config);

}  // namespace batchsight
