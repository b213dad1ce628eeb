#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "scrapers/lsf/commands.h"
#include "scrapers/lsf/requirement.h"
#include "scrapers/source/scheduler.h"

// The site's settings. Functions that take only a Site run no command.
namespace batchsight::lsf {

// lsf.conf, where LSF's own commands look for it.
std::optional<std::string> FindConfigFile(Site& site);

// Known only where the installer's usual settings are in place.
std::optional<std::string> LocalClusterName(Site& site);

// lsb.acct, or empty if the settings do not say where it is.
std::string AccountingPath(Site& site);

// What SECURE_JOB_INFO_LEVEL lets this user see of other users' jobs.
enum class Visibility { kEverything, kSummaries, kSomeJobs };

struct Policy {
  JobRules rules;
  Visibility visibility = Visibility::kEverything;
  absl::Status unread;  // Why the server's parameters could not be read, if so.
};

// From lsf.conf and lsb.params.
JobRules LocalRules(const SchedulerIo& io);

// Thread-safe. When the server does not answer, the last answer or else lsb.params stands.
class PolicyCache {
 public:
  explicit PolicyCache(const SchedulerIo& io) : io_(io) {}

  Policy Get();

 private:
  bool IsPrivileged();

  const SchedulerIo& io_;
  CachedReply parameters_{io_, ParametersCommand()};
  CachedReply clusters_{io_, ClustersCommand()};
  std::mutex mutex_;
  std::string last_parameters_;
  bool is_administrator_ = false;
};

}  // namespace batchsight::lsf
