#include "scrapers/source/detection.h"

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace batchsight {

absl::StatusOr<const SchedulerKind*> DetectScheduler(std::span<const SchedulerKind> kinds,
                                                     Site& site) {
  const SchedulerKind* found = nullptr;
  std::vector<std::string_view> configured;
  std::string looked_for;
  for (const SchedulerKind& kind : kinds) {
    absl::StrAppend(&looked_for, "\n  ", kind.name, ": ", kind.looked_for);
    if (!kind.is_configured(site)) continue;
    found = &kind;
    configured.push_back(kind.name);
  }
  if (configured.size() == 1) return found;
  if (configured.empty()) {
    return absl::NotFoundError(
        absl::StrCat("no scheduler is configured on this host. Looked for:", looked_for,
                     "\nSet one up, or name it with --scheduler."));
  }
  return absl::FailedPreconditionError(
      absl::StrCat("several schedulers are configured on this host (",
                   absl::StrJoin(configured, ", "), "); choose one with --scheduler"));
}

}  // namespace batchsight
