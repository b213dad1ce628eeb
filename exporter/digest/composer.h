#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "exporter/access/viewer.h"
#include "exporter/accounting/periods.h"
#include "exporter/accounting/wait_store.h"
#include "exporter/config/config.h"
#include "exporter/digest/limits.h"
#include "exporter/digest/tally.h"
#include "exporter/output/json.h"

namespace batchsight::digest {

// What the ledger does not hold, and the scheduler or the file systems have told.
struct SiteFacts {
  Snapshot limits;  // Its `allocations` and `disks`.
  SchedulerRights rights;
};

struct DigestRequest {
  Period period;
  Owner match;                  // As in a report, but without the user.
  std::vector<std::string> by;  // Empty for no table of one's own jobs, and a leader's by user.
  Names only;                   // The recipients, unless it is empty.
  bool ignores_threshold = false;
};

// What one person is told.
struct Digest {
  std::string user;  // The real name.
  Json values;       // For the templates. See docs/digest.md.
};

// Decides who gets a message, and what is in it.
class Composer {
 public:
  // The referents outlive this.
  Composer(const ReadTransaction& transaction, const Config& config, const Terms& terms,
           const SiteFacts& site, absl::TimeZone zone);

  // In order of name. Fails if the records cover none of the period.
  absl::StatusOr<std::vector<Digest>> Compose(const DigestRequest& request,
                                              const ShowProgress& show_progress) const;

 private:
  Json PartsFor(const std::string& user, const Tallies& tallies,
                const DigestRequest& request) const;
  Json PartValues(const Scope& scope, const Tally& tally, const Viewer& viewer,
                  const DigestRequest& request) const;
  std::vector<std::string> LimitsOf(const Scope& scope, const Tally& tally,
                                    const Viewer& viewer) const;
  Json JobValues(JobGroup group, Period period, bool with_advice) const;
  std::string Link(std::string_view kind, const std::string& name) const;

  const ReadTransaction& transaction_;
  const Config& config_;
  const Terms& terms_;
  const SiteFacts& site_;
  const absl::TimeZone zone_;
  const std::string scheduler_;
  const WaitsByQueue waits_;
  const std::vector<NearLimit> limits_;
  std::map<std::string, std::set<Scope>> led_;  // By leader.
  Names running_arrays_;
};

}  // namespace batchsight::digest
