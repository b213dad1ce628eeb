#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "scrapers/model/units.h"

namespace batchsight {

struct SourceHealth {
  std::string name;
  bool up = false;        // The latest poll succeeded, and its data is being served.
  bool absent = false;    // The site has not set it up; it has no series.
  bool has_data = false;  // Perhaps from before the latest poll.
  bool slow = false;      // Its first poll may take hours, and is not waited for.
  double interval_seconds = 0;
  Instant last_success;
  Amount duration_seconds;
  int64_t polls = 0;
  int64_t failures = 0;
  int64_t records_skipped = 0;
  std::string last_error;  // Stays after a recovery.
  Instant last_error_time;
  std::string warning;  // From the latest successful poll.

  // A scheduler's own words can name anybody.
  void ReplaceMessages(const std::string& text) {
    if (!last_error.empty()) last_error = text;
    if (!warning.empty()) warning = text;
  }
};

struct ProcessUsage {
  Amount cpu_seconds;
  Amount resident_bytes;
};

struct Health {
  std::string version;
  std::string scheduler;
  std::string cluster;  // Empty until it is known.
  std::vector<SourceHealth> sources;
  ProcessUsage process;
  std::optional<bool> last_reload_successful;  // Unknown without a configuration file.
  std::vector<std::string> notices;            // For the status page.
  std::string pages_url;
  std::string grafana_url;
  bool is_restricted = false;  // The page that it goes on leaves out owners and jobs.
};

}  // namespace batchsight
