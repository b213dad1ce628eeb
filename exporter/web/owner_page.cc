#include "exporter/web/owner_page.h"

#include <algorithm>
#include <map>

#include "exporter/accounting/summary.h"
#include "exporter/report/columns.h"
#include "exporter/web/health.h"
#include "exporter/web/job_table.h"
#include "exporter/web/owner_limits.h"
#include "exporter/web/wording.h"
#include "fmt/format.h"
#include "scrapers/text/strings.h"

namespace batchsight::web {
namespace {

constexpr size_t kJobsOnOwnerPage = 10;
constexpr size_t kMostMembers = 500;

using OwnerRows = std::vector<const std::pair<Owner, Totals>*>;

// By the columns of `report`, so that the two cannot disagree.
Amount Figure(const Totals& totals, std::string_view name) {
  static const std::vector<Column> kColumns = Columns();
  return std::ranges::find(kColumns, name, &Column::name)->value(totals);
}

// Beside all that was allocated, the waste in a small part of it would mislead.
std::string WasteInWords(const Usage& usage, UsageField allocated, UsageField measured,
                         UsageField wasted) {
  constexpr double kNearlyAll = 0.99;
  const bool is_part = Ratio(usage.at(measured), usage.at(allocated)) < kNearlyAll;
  return fmt::format("{} hours wasted{}", Hours(usage.at(wasted)),
                     is_part ? fmt::format(" of {} measured", Hours(usage.at(measured))) : "");
}

std::vector<Tile> UsageTiles(const Totals& totals) {
  const auto figure = [&](std::string_view name) { return Figure(totals, name); };
  const auto share = [](std::string label, Amount ratio, std::string aside) {
    return Tile{std::move(label),
                {.text = Percent(ratio),
                 .aside = ratio ? std::move(aside) : "not measured",
                 .bar = BarOf(ratio)}};
  };
  std::vector<Tile> tiles = {
      {"Jobs ended",
       {.text = Count(figure("jobs")), .aside = Count(figure("jobs_completed")) + " completed"}},
      {"CPU hours", {.text = Hours(figure("cpu_allocated_seconds")), .aside = "allocated"}},
      share("CPU use", figure("cpu_efficiency"),
            WasteInWords(totals.usage, kCpuAllocated, kCpuMeasured, kCpuWasted)),
      share("Memory use", figure("memory_efficiency"), "peak over request")};
  if (const Amount held = figure("gpu_allocated_seconds"); held > 0) {
    tiles.push_back({"GPU hours", {.text = Hours(held), .aside = "allocated"}});
    tiles.push_back(share("GPU use", figure("gpu_utilization_ratio"),
                          WasteInWords(totals.usage, kGpuAllocated, kGpuMeasured, kGpuWasted)));
  }
  if (const Amount units = figure("service_units")) {
    const Amount cost = figure("cost");
    tiles.push_back(
        {"Service units", {.text = Count(units), .aside = cost ? "cost " + Count(cost) : ""}});
  }
  if (const Amount blocking = figure("cpu_blocking_seconds"); blocking > 0)
    tiles.push_back({"Blocking waste", {.text = Hours(blocking), .aside = "CPU hours, estimated"}});
  if (const Amount joules = figure("energy_joules")) {
    tiles.push_back({"Energy in kWh",
                     {.text = Count(*joules / kJoulesPerKwh),
                      .aside = Percent(figure("energy_metered_ratio")) + " metered"}});
  }
  return tiles;
}

// A row for each value of `field`, the largest first.
Card BreakdownCard(const Visit& visit, std::string heading, const OwnerField& field,
                   const OwnerRows& rows, const Period& period) {
  std::map<std::string, Totals> by_name;
  for (const auto* row : rows)
    by_name[visit.labels().Shown(field.label, row->first.*field.member)].Add(row->second);
  by_name.erase("");
  std::vector<std::pair<std::string, Totals>> parts(by_name.begin(), by_name.end());
  std::ranges::stable_sort(parts, std::greater(),
                           [](const auto& part) { return part.second.usage[kCpuAllocated]; });
  Card card{.heading = std::move(heading)};
  if (parts.size() > kMostMembers) {
    card.note = fmt::format("The largest {} of {}.", kMostMembers, Count(parts.size()));
    parts.resize(kMostMembers);
  }
  card.table.columns = {{Capitalized(std::string(field.label)), "short"},
                        {"Jobs ended", "number wide"},
                        {"CPU hours", "number"},
                        {"", "gauge wide"},
                        {"CPU use", "number"},
                        {"Wasted h", "number"},
                        {"GPU hours", "number wide"},
                        {"Service units", "number wide"}};
  for (const auto& [name, totals] : parts) {
    const bool has_page = !visit.LinkToOwner(field.label, name).empty();
    const Parameters query = {{"period", std::string(period.name)}};
    card.table.rows.push_back(
        {{name, has_page ? visit.LinkToOne(fmt::format("{}s", field.label), name, query) : ""},
         {Count(Figure(totals, "jobs"))},
         {Hours(totals.usage[kCpuAllocated])},
         {.bar =
              BarOf(Ratio(totals.usage[kCpuAllocated], parts.front().second.usage[kCpuAllocated]))},
         {Percent(Figure(totals, "cpu_efficiency"))},
         {Hours(totals.usage[kCpuWasted])},
         {Hours(totals.usage[kGpuAllocated])},
         {Count(totals.usage[kServiceUnits])}});
  }
  return card;
}

Card JobsCard(const Visit& visit, std::string heading, const Parameters& query) {
  Card card{.heading = std::move(heading)};
  absl::StatusOr<JobSearch> search = SearchOf(query);
  search->wanted = kJobsOnOwnerPage;
  const absl::StatusOr<FoundJobs> found = FindJobs(visit, *search);
  card.empty = found.ok() ? (visit.viewer().sees_everything() ? "None." : "None that you see.")
                          : MessageOf(found.status());
  if (!found.ok() || found->jobs.empty()) return card;
  card.table = JobTable(visit, found->jobs);
  if (found->has_more && found->total)
    card.note = fmt::format("{} of {} rows.", found->jobs.size(), Count(found->total));
  card.links = {{"See the whole list", visit.LinkTo("jobs", query)}};
  return card;
}

// Returns the owners that the viewer sees under that name.
std::vector<const Owner*> AddUsageOf(const Visit& visit, const OwnerField& field,
                                     const std::string& name, const Period& period,
                                     const PeriodUsage& usage, Content& page) {
  OwnerRows rows;
  std::vector<const Owner*> owners;
  Totals total;
  for (const auto& row : usage.rows) {
    if (!visit.viewer().Sees(row.first)) continue;
    if (visit.labels().Shown(field.label, row.first.*field.member) != name) continue;
    rows.push_back(&row);
    owners.push_back(&row.first);
    total.Add(row.second);
  }
  page.subtitle += fmt::format(" · the {} to {}", period.words, When(usage.time, visit.zone));
  if (usage.begins) {
    page.notices.push_back(
        {"Partial.", fmt::format("The ledger begins on {}.", When(usage.begins, visit.zone))});
  }
  const bool is_whole = visit.viewer().SeesAllOf(field, name, visit.labels());
  if (rows.empty()) {
    page.notices.push_back(
        {"Empty.", is_whole ? "No job ran under this name in this period."
                            : "No job that you see ran under this name in this period."});
    return owners;
  }
  if (!is_whole)
    page.notices.push_back({"Partial.", "These figures count only the jobs that you see."});
  page.tiles = UsageTiles(total);
  const auto add = [&](const char* heading, const char* label) {
    Card card = BreakdownCard(visit, heading, *OwnerFieldNamed(label), rows, period);
    if (!card.table.rows.empty()) page.cards.push_back(std::move(card));
  };
  if (field.label == "user") {
    add("By account", "account");
    add("By project", "project");
    if (page.cards.empty()) add("By group", "group");
  } else if (is_whole) {
    add("Members", "user");
  }
  return owners;
}

}  // namespace

std::shared_ptr<const PeriodUsage> ReadUsage(const Visit& visit, const Period& period) {
  auto usage = std::make_shared<PeriodUsage>();
  usage->time = visit.now;
  const ReportRequest request{.by = {"user", "group", "account", "project", "qos", "queue"},
                              .from = visit.now - period.days * kDay,
                              .zone = visit.zone};
  usage->status = visit.sources.read_ledger([&](const ReadTransaction& transaction) {
    const Terms terms = TermsOf(transaction.database, {.labels = LabelPolicy()});
    const Report report = MakeReport(transaction, request, terms, [](double) {});
    if (const Instant begins = StartOfSpan(transaction.database); begins > request.from)
      usage->begins = begins;
    for (const auto& [names, totals] : report.rows) {
      Owner owner;
      for (size_t i = 0; i < names.size(); ++i)
        owner.*OwnerFieldNamed(request.by[i])->member = names[i];
      usage->rows.emplace_back(std::move(owner), totals);
    }
  });
  return usage;
}

Content OwnerPage(
    const Visit& visit, const OwnerField& field,
    const std::function<std::shared_ptr<const PeriodUsage>(const Period&)>& usage_in) {
  const std::string name = visit.Subject();
  const std::string label(field.label);
  Content page{.title = name, .subtitle = Capitalized(label)};
  const std::string period_name = visit.Query()["period"];
  const Period* period = PeriodNamed(period_name.empty() ? "30d" : period_name);
  if (Trim(name).empty() || period == nullptr || visit.labels().dropped.contains(label)) {
    return {
        .status = 404,
        .title = Capitalized(label),
        .notices = {{"Not found.", "There is no such name or period, or such names are hidden."}}};
  }
  for (const Period& each : kPeriods) {
    page.tabs.push_back({std::string(each.words),
                         visit.LinkToOne(label + "s", name, {{"period", std::string(each.name)}}),
                         &each == period});
  }

  // While the first import runs, any total would be too small.
  const std::string gap = AccountingGap(visit);
  const AccountingSummary* accounting = visit.snapshot().accounting.get();
  const auto usage = accounting && accounting->has_history ? usage_in(*period) : nullptr;
  std::vector<const Owner*> owners;
  if (usage && usage->status.ok()) {
    if (!gap.empty()) page.notices.push_back({"Partial.", gap, true});
    owners = AddUsageOf(visit, field, name, *period, *usage, page);
  } else {
    page.notices.push_back({"Unknown.", usage ? std::string(MessageOf(usage->status)) : gap, true});
  }
  const std::vector<Card> limits = LimitCards(visit, field, name, owners);
  page.cards.insert(page.cards.begin(), limits.begin(), limits.end());
  page.cards.push_back(JobsCard(visit, "Live jobs", {{label, name}}));
  page.cards.push_back(
      JobsCard(visit, "Latest finished jobs",
               {{label, name}, {"state", "finished"}, {"period", std::string(period->name)}}));
  return page;
}

}  // namespace batchsight::web
