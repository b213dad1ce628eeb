#include "exporter/digest/composer.h"

#include <algorithm>

#include "exporter/accounting/accrual_store.h"
#include "exporter/accounting/arrays.h"
#include "exporter/accounting/budgets.h"
#include "exporter/digest/totals_values.h"
#include "exporter/html_report/html_report.h"
#include "exporter/html_report/job_group_values.h"
#include "exporter/ledger/schema.h"
#include "exporter/views/advice_json.h"
#include "exporter/views/json_values.h"
#include "exporter/web/wording.h"
#include "fmt/format.h"
#include "scrapers/io/curl_client.h"
#include "scrapers/text/strings.h"

namespace batchsight::digest {
namespace {

constexpr size_t kMostLedParts = 5;
constexpr size_t kMostLimitsListed = 5;

bool ReachesThreshold(const JobWaste& waste, const DigestOptions& options) {
  const auto reaches = [](Amount wasted, double threshold) {
    return wasted > 0 && wasted >= threshold * kHour;
  };
  return reaches(waste.cpu_seconds, options.cpu_hours) ||
         reaches(waste.gpu_seconds, options.gpu_hours) ||
         reaches(waste.memory_byte_seconds, options.memory_gib_hours * kGibibyte);
}

}  // namespace

Composer::Composer(const ReadTransaction& transaction, const Config& config, const Terms& terms,
                   const SiteFacts& site, absl::TimeZone zone)
    : transaction_(transaction),
      config_(config),
      terms_(terms),
      site_(site),
      zone_(zone),
      scheduler_(RecallText(transaction.database, "scheduler")),
      waits_(RecentWaits(transaction)),
      limits_(NearLimits(ReadBudgets(transaction, config.accounting.budgets, terms.rates, zone),
                         site.limits, config.digest.running_out, terms.labels, transaction.now,
                         zone)) {
  for (const auto& [leader, names] : config.access.led) {
    for (const std::string& name : names) led_[leader].insert({Scope::Kind::kLed, name});
  }
  for (const auto& [leader, accounts] :
       site.rights.coordinators ? *site.rights.coordinators : Coordinators()) {
    for (const std::string& account : accounts) {
      if (!led_[leader].contains({Scope::Kind::kLed, account}))
        led_[leader].insert({Scope::Kind::kAccount, account});
    }
  }
  ForEachAccrual(transaction, 0, [&](std::string_view id, const Accrual& accrual) {
    if (accrual.status != Accrual::Status::kGone && Contains(id, "_"))
      running_arrays_.emplace(TakeUntil(id, '_'));
  });
}

absl::StatusOr<std::vector<Digest>> Composer::Compose(const DigestRequest& request,
                                                      const ShowProgress& show_progress) const {
  const auto [from, to] = request.period;
  const std::string period = PeriodInWords(from, to, zone_, true);
  Names users;
  std::set<Scope> all_led;
  for (const auto& [leader, scopes] : led_) {
    users.insert(leader);
    all_led.insert(scopes.begin(), scopes.end());
  }
  ReportRequest asked{request.by, request.match, from, to, zone_};
  if (asked.by.empty()) asked.by = {"user"};
  const Tallies tallies =
      TallyPeriod(transaction_, asked, terms_, config_.metrics.exceptions, all_led, show_progress);
  if (!tallies.coverage.data.from && tallies.by_scope.empty())
    return absl::FailedPreconditionError("the records cover none of " + period);
  for (const auto& [scope, tally] : tallies.by_scope) {
    if (scope.kind == Scope::Kind::kUser) users.insert(scope.name);
  }

  const double covered = tallies.coverage.ratio;
  std::vector<Digest> digests;
  for (const std::string& user : users) {
    if (config_.digest.skipped.contains(user)) continue;
    if (!request.only.empty() && !request.only.contains(user)) continue;
    Json values = PartsFor(user, tallies, request);
    if (values["parts"].empty()) continue;
    // A hash makes no greeting.
    values["user"] = terms_.labels.hashed.contains("user") ? "" : terms_.labels.Shown("user", user);
    values["cluster"] = terms_.cluster;
    values["period"] = period;
    values["filter"] = OwnerInWords(request.match, terms_.labels);
    values["covered"] = covered < 0.99 ? CoveredPercent(covered) : "";
    digests.push_back({user, std::move(values)});
  }
  return digests;
}

Json Composer::PartsFor(const std::string& user, const Tallies& tallies,
                        const DigestRequest& request) const {
  const Viewer viewer({.munge_user = user}, config_.access, site_.rights);
  Json parts = Json::array();
  const auto own = tallies.by_scope.find({Scope::Kind::kUser, user});
  if (own != tallies.by_scope.end() && !own->second.owners.empty() &&
      (request.ignores_threshold || ReachesThreshold(own->second.waste, config_.digest))) {
    parts.push_back(PartValues(own->first, own->second, viewer, request));
  }

  const Tally unused{};
  std::vector<std::pair<Scope, const Tally*>> led;
  if (const auto scopes = led_.find(user); scopes != led_.end()) {
    for (const Scope& scope : scopes->second) {
      if (const auto tally = tallies.by_scope.find(scope); tally != tallies.by_scope.end()) {
        led.emplace_back(scope, &tally->second);
      } else if (!LimitsOf(scope, unused, viewer).empty()) {
        led.emplace_back(scope, &unused);
      }
    }
  }
  std::stable_sort(led.begin(), led.end(), [](const auto& a, const auto& b) {
    return a.second->waste.Weight() > b.second->waste.Weight();
  });
  const size_t shown = std::min(led.size(), kMostLedParts);
  for (size_t i = 0; i < shown; ++i)
    parts.push_back(PartValues(led[i].first, *led[i].second, viewer, request));
  return {{"parts", std::move(parts)},
          {"parts_left_out", shown < led.size() ? Json(led.size() - shown) : Json()}};
}

Json Composer::PartValues(const Scope& scope, const Tally& tally, const Viewer& viewer,
                          const DigestRequest& request) const {
  const bool is_own = scope.kind == Scope::Kind::kUser;
  const OwnerField* field = tally.field;
  // Without jobs, only a limit tells whether it is an account, a project or a group.
  for (size_t i = 0; field == nullptr; ++i) field = scope.FieldIn(limits_.at(i).holder);
  Owner owner;
  owner.*field->member = scope.name;

  Json part = TotalsValues(
      tally, is_own || !request.by.empty() ? request.by : std::vector<std::string>{"user"});
  part["is_own"] = is_own;
  part["heading"] = is_own ? "Your jobs" : web::Capitalized(OwnerInWords(owner, terms_.labels));
  part["url"] = Link(field->label, terms_.labels.Shown(field->label, scope.name));
  part["limits"] = LimitsOf(scope, tally, viewer);
  part["has_limits"] = !part["limits"].empty();
  part["jobs"] = Json::array();
  for (const JobGroup& group : tally.groups.Heaviest(config_.digest.jobs))
    part["jobs"].push_back(JobValues(group, request.period, is_own));
  part["has_jobs"] = !part["jobs"].empty();
  return part;
}

std::vector<std::string> Composer::LimitsOf(const Scope& scope, const Tally& tally,
                                            const Viewer& viewer) const {
  std::vector<std::string> sentences;
  for (const NearLimit& limit : limits_) {
    const auto counts_jobs_of = [&](OwnerId id) {
      return Matches(*transaction_.owners.Get(id), limit.holder);
    };
    const bool applies =
        scope.FieldIn(limit.holder) != nullptr ||
        (scope.kind == Scope::Kind::kUser && std::ranges::any_of(tally.owners, counts_jobs_of));
    if (applies && viewer.Sees(limit.holder)) sentences.push_back(limit.sentence);
    if (sentences.size() == kMostLimitsListed) break;
  }
  return sentences;
}

Json Composer::JobValues(JobGroup group, Period period, bool with_advice) const {
  const Owner& owner = *transaction_.owners.Get(group.owner);
  // An array's script must also fit the tasks that ended in other periods, or have yet to end.
  if (!group.array_id.empty()) {
    ForEachAttemptInArray(transaction_, group.array_id, [&](const FinishedJob& attempt, bool) {
      const bool is_counted = attempt.end_time >= period.from && attempt.end_time < period.to;
      if (attempt.owner == owner && !is_counted) group.needs.Add(attempt);
    });
    group.needs.is_unfinished |= running_arrays_.contains(group.array_id);
  }
  Json advised = Json::object();
  if (with_advice) {
    AddAdvice(group.needs, scheduler_, advised);
    AddWaitComparison(group.needs, waits_, owner.queue, advised);
  }
  const Json& advice = MemberOf(advised, "advice");
  Json job = JobGroupValues(group, owner, terms_.labels);
  job["job_url"] = Link("job", group.is_one_array ? group.array_id : group.id);
  job["evidence"] = TextsIn(advice, "evidence");
  if (with_advice && advice.is_null()) {
    job["evidence"].push_back(
        "There is no advice: it has not completed, or too little was measured.");
  }
  if (!advice.is_null() && group.needs.is_unfinished && group.attempts > 1) {
    job["evidence"].push_back(
        "That is true of at least one of them. Advice on the rest comes once all complete.");
  }
  job["lines"] = TextsIn(advice, "lines");
  job["has_lines"] = !job["lines"].empty();
  return job;
}

std::string Composer::Link(std::string_view kind, const std::string& name) const {
  if (config_.external_url.empty() || name.empty()) return "";
  return fmt::format("{}/{}s/{}", config_.external_url, kind, EscapeForUrl(name));
}

}  // namespace batchsight::digest
