#include "exporter/digest/tally.h"

#include <algorithm>
#include <array>
#include <unordered_map>

namespace batchsight::digest {
namespace {

constexpr std::array<std::string_view, 4> kScopeLabels = {"user", "account", "project", "group"};

std::vector<Tally*> TalliesOf(const Owner& owner, const std::set<Scope>& led, Tallies& tallies) {
  using enum Scope::Kind;
  std::vector<Tally*> found;
  for (const Scope& scope :
       {Scope{kUser, owner.user}, Scope{kAccount, owner.account}, Scope{kLed, owner.account},
        Scope{kLed, owner.project}, Scope{kLed, owner.group}}) {
    if (scope.name.empty() || (scope.kind != kUser && !led.contains(scope))) continue;
    Tally* tally = &tallies.by_scope[scope];
    if (tally->field == nullptr) tally->field = scope.FieldIn(owner);
    // An account and a group often have the same name.
    if (std::ranges::count(found, tally) == 0) found.push_back(tally);
  }
  return found;
}

}  // namespace

const OwnerField* Scope::FieldIn(const Owner& owner) const {
  for (const std::string_view label : kScopeLabels) {
    const bool counts =
        kind == Kind::kLed ? label != "user" : label == (kind == Kind::kUser ? "user" : "account");
    const OwnerField* field = OwnerFieldNamed(label);
    if (counts && owner.*field->member == name) return field;
  }
  return nullptr;
}

Tallies TallyPeriod(const ReadTransaction& transaction, const ReportRequest& request,
                    const Terms& terms, const ExceptionRules& rules, const std::set<Scope>& led,
                    const ShowProgress& show_progress) {
  Tallies tallies;
  std::unordered_map<OwnerId, std::vector<Tally*>> by_owner;
  // It takes real names to tell whose a row is. The label policy is applied below.
  Terms real_names = terms;
  real_names.labels = {};
  ReportRequest detailed = request;
  detailed.by.insert(detailed.by.end(), kScopeLabels.begin(), kScopeLabels.end());
  const Report report = MakeReport(transaction, detailed, real_names, show_progress,
                                   [&](const FinishedJob& job, OwnerId owner) {
                                     const std::optional<JobWaste> waste = CountedWaste(job, rules);
                                     if (!waste) return;
                                     const auto [entry, is_new] = by_owner.try_emplace(owner);
                                     if (is_new) entry->second = TalliesOf(job.owner, led, tallies);
                                     for (Tally* tally : entry->second) {
                                       tally->owners.insert(owner);
                                       tally->waste.Add(*waste);
                                       tally->groups.Add(job, owner, *waste);
                                     }
                                   });
  tallies.coverage = report.coverage;

  const size_t asked = request.by.size();
  for (const auto& [key, totals] : report.rows) {
    Owner owner;
    for (size_t i = 0; i < kScopeLabels.size(); ++i)
      owner.*OwnerFieldNamed(kScopeLabels.at(i))->member = key[asked + i];
    std::vector<std::string> shown;
    for (size_t i = 0; i < asked; ++i) shown.push_back(terms.labels.Shown(request.by[i], key[i]));
    for (Tally* tally : TalliesOf(owner, led, tallies)) {
      tally->totals.Add(totals);
      tally->rows[shown].Add(totals);
    }
  }

  bool needs_recount = false;
  for (auto& [scope, tally] : tallies.by_scope) {
    if (!tally.groups.has_forgotten()) continue;
    tally.groups.BeginRecount();
    needs_recount = true;
  }
  if (!needs_recount) return tallies;
  ForEachEnded(transaction, request, [&](const FinishedJob& job, OwnerId owner) {
    const std::optional<JobWaste> waste = CountedWaste(job, rules);
    for (Tally* tally : by_owner[owner]) {
      if (waste && tally->groups.has_forgotten()) tally->groups.Add(job, owner, *waste);
    }
  });
  return tallies;
}

}  // namespace batchsight::digest
