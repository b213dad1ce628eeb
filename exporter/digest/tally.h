#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "exporter/report/job_groups.h"

// Adds up a period for each user, and for each account, project or group that has a leader.
namespace batchsight::digest {

// Whose jobs one part of a message is about.
struct Scope {
  enum class Kind {
    kUser,
    kLed,      // An account, a project or a group of that name, as in access.leaders.
    kAccount,  // Only an account, as for a coordinator.
  };

  // The field in which `owner` has the name; null if it is not of this scope.
  const OwnerField* FieldIn(const Owner& owner) const;
  bool operator<(const Scope& other) const {
    return kind != other.kind ? kind < other.kind : name < other.name;
  }

  Kind kind = Kind::kUser;
  std::string name;
};

struct Tally {
  static constexpr size_t kGroupsKept = 256;

  // As in `report`.
  Totals totals;
  std::map<std::vector<std::string>, Totals> rows;  // By the request's `by`, as they may be shown.
  // Of the attempts that ended in the period, less the exempt ones.
  std::set<OwnerId> owners;
  JobWaste waste;
  JobGroups groups{kGroupsKept};

  const OwnerField* field = nullptr;  // In which its first owner has the name.
};

struct Tallies {
  std::map<Scope, Tally> by_scope;  // Only those with any use.
  Coverage coverage;
};

// Of every user, and of `led`. The request has both ends of its period.
Tallies TallyPeriod(const ReadTransaction& transaction, const ReportRequest& request,
                    const Terms& terms, const ExceptionRules& rules, const std::set<Scope>& led,
                    const ShowProgress& show_progress);

}  // namespace batchsight::digest
