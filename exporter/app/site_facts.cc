#include "exporter/app/site_facts.h"

#include <spdlog/spdlog.h>

#include <algorithm>

namespace batchsight {
namespace {

// The error's own words could name a user.
void WarnOfMissingFact(std::string_view what, const absl::Status& status) {
  if (absl::IsUnimplemented(status)) return;
  spdlog::warn("{} cannot be read, and the digest goes without it; try `batchsight check`", what);
}

// `du` takes hours, and knows no quotas.
bool HasQuotas(const std::string& source, const Config& config) {
  return std::ranges::any_of(config.filesystems, [&](const quota::FilesystemSettings& each) {
    return each.type != "du" && source == "disk:" + each.name;
  });
}

}  // namespace

digest::SiteFacts AskForSiteFacts(Cluster& cluster, const Config& config) {
  digest::SiteFacts site;
  const bool has_scheduler = cluster.IsConfiguredHere();
  for (size_t i = 0; i < cluster.monitor().size(); ++i) {
    const PolledSource& source = cluster.monitor().source(i);
    if (!(has_scheduler && source.name == "allocations") && !HasQuotas(source.name, config))
      continue;
    const absl::StatusOr<PollResult> result = source.poll();
    if (result.ok()) {
      site.limits.Merge(result->part);
    } else {
      WarnOfMissingFact("source " + source.name, result.status());
    }
  }

  const JobAccess access = config.access.jobs;
  const bool is_public =
      access == JobAccess::kAll ||
      (access == JobAccess::kScheduler && has_scheduler && cluster.scheduler().CheckPublic().ok());
  if (!is_public) site.rights.all_jobs = absl::PermissionDeniedError("jobs may be private");
  if (!has_scheduler) return site;
  absl::StatusOr<Coordinators> coordinators = cluster.scheduler().ReadCoordinators();
  if (coordinators.ok()) {
    site.rights.coordinators = std::make_shared<const Coordinators>(*std::move(coordinators));
  } else {
    WarnOfMissingFact("the list of coordinators", coordinators.status());
  }
  return site;
}

}  // namespace batchsight
