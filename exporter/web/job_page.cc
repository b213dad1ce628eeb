#include "exporter/web/job_page.h"

#include <algorithm>

#include "exporter/accounting/measures.h"
#include "exporter/api/job_lookup.h"
#include "exporter/output/quantities.h"
#include "exporter/views/json_values.h"
#include "exporter/web/health.h"
#include "exporter/web/job_charts.h"
#include "exporter/web/job_table.h"
#include "exporter/web/wording.h"
#include "fmt/format.h"
#include "fmt/ranges.h"
#include "scrapers/text/strings.h"

namespace batchsight::web {
namespace {

constexpr size_t kMostNodesNamed = 32;

// `used` and `asked` are already in words.
Tile UseTile(std::string label, Amount ratio, const std::string& used, const std::string& asked) {
  return {
      std::move(label),
      {.text = Percent(ratio),
       .aside = ratio ? fmt::format("{} of {}", used, asked) : "not measured; asked for " + asked,
       .bar = BarOf(ratio)}};
}

std::vector<Tile> RequestTiles(const Json& job) {
  std::vector<Tile> tiles = {{"CPUs asked for", {Count(NumberIn(job, "cpus"))}},
                             {"Memory asked for", {Bytes(NumberIn(job, "memory_bytes"))}}};
  if (const Amount gpus = NumberIn(job, "gpus"); gpus > 0)
    tiles.push_back({"GPUs asked for", {Count(gpus)}});
  tiles.push_back({"Time limit", {Length(NumberIn(job, "time_limit_seconds"))}});
  return tiles;
}

std::vector<Tile> UseTiles(const Json& job) {
  const auto number = [&](std::string_view key) { return NumberIn(job, key); };
  const Amount cpus = number("cpus");
  const Amount cpu_use = number("cpu_efficiency");
  std::vector<Tile> tiles = {UseTile("CPU use", cpu_use, Count(Product(cpus, cpu_use)),
                                     cpus ? Counted(*cpus, "CPU") : "CPUs")};
  const std::string memory = Bytes(number("memory_bytes"));
  if (job.contains("ran_out_of_memory")) {
    tiles.push_back(
        {"Peak memory", {.text = "Ran out", .aside = "of " + memory, .bar = BarOf(1, "fill-bad")}});
  } else if (job.contains("memory_bytes")) {
    tiles.push_back(UseTile("Peak memory", number("memory_efficiency"),
                            Bytes(number("memory_peak_bytes")), memory));
  } else {
    tiles.push_back({"Peak memory",
                     {.text = Bytes(number("memory_peak_bytes")), .aside = "no request is known"}});
  }
  if (const Amount gpus = number("gpus"); gpus > 0) {
    const Amount gpu_use = number("gpu_utilization_ratio");
    tiles.push_back(
        UseTile("GPU use", gpu_use, Count(Product(gpus, gpu_use)), Counted(*gpus, "GPU")));
  }
  const Amount limit = number("time_limit_seconds");
  tiles.push_back({"Run time",
                   {.text = Length(number("run_seconds")),
                    .aside = limit ? fmt::format("of {}", Length(limit)) : "no limit is known",
                    .bar = BarOf(number("time_efficiency"))}});
  const Amount gpu_waste = number("gpu_wasted_seconds");
  tiles.push_back({"Wasted CPU hours",
                   {.text = Hours(number("cpu_wasted_seconds")),
                    .aside = gpu_waste ? fmt::format("and {} GPU hours", Hours(gpu_waste)) : ""}});
  if (const Amount joules = number("energy_joules")) {
    const Amount share = number("energy_metered_ratio");
    tiles.push_back({"Energy",
                     {.text = DescribeJoules(*joules),
                      .aside = share ? Percent(share) + " of the run metered" : ""}});
  }
  return tiles;
}

std::optional<Notice> BlockingNotice(const Json& job) {
  std::vector<std::string> parts;
  for (const auto& [key, noun] :
       {std::pair("cpu_blocking_seconds", "CPU"), {"gpu_blocking_seconds", "GPU"}}) {
    if (const Amount seconds = NumberIn(job, key); seconds > 0)
      parts.push_back(fmt::format("{} {} hours", Hours(seconds), noun));
  }
  if (parts.empty()) return std::nullopt;
  return Notice{"Blocking waste:",
                fmt::format("waiting jobs could have used about {} that this job held and did not "
                            "use. This is an estimate.",
                            fmt::join(parts, " and "))};
}

std::string Listed(std::vector<std::string> values) {
  for (std::string& value : values) value = InWords(value);
  return fmt::to_string(fmt::join(values, ", "));
}

Card OwnerCard(const Visit& visit, const Json& job) {
  Card card{.heading = "Whose it is", .is_half = true, .table = {{{"", "quiet"}, {"", "words"}}}};
  for (const OwnerField& field : kOwnerFields) {
    const std::string name = TextIn(job, field.label);
    if (name.empty()) continue;
    card.table.rows.push_back(
        {{Capitalized(InWords(field.label))}, {name, visit.LinkToOwner(field.label, name)}});
  }
  const std::string id = TextIn(job, "job_id");
  if (const std::string array = id.substr(0, id.find('_')); array != id)
    card.table.rows.push_back({{"Array"}, {array, visit.LinkToOne("jobs", array)}});
  return card;
}

Card RunCard(const Visit& visit, const Json& job) {
  Card card{.heading = "Its run", .is_half = true, .table = {{{"", "quiet"}, {"", "words"}}}};
  const auto add = [&](const char* label, const std::string& text) {
    if (!text.empty() && text != kUnknown) card.table.rows.push_back({{label}, {text}});
  };
  add("Submitted", When(NumberIn(job, "submit_time"), visit.zone));
  add("Expected to start", When(NumberIn(job, "expected_start_time"), visit.zone));
  add("Started", When(NumberIn(job, "start_time"), visit.zone));
  add("Ended", When(NumberIn(job, "end_time"), visit.zone));
  add("Exit code", Count(NumberIn(job, "exit_code")));
  if (const Amount signal = NumberIn(job, "signal"); signal > 0) add("Signal", Count(signal));
  if (const Amount tasks = NumberIn(job, "tasks"); tasks > 1) add("Tasks", Count(tasks));
  std::vector<std::string> nodes = TextsIn(job, "nodes");
  if (const size_t count = nodes.size(); count > kMostNodesNamed) {
    nodes.resize(kMostNodesNamed);
    nodes.push_back(fmt::format("and {} more", Count(count - kMostNodesNamed)));
  }
  add("Nodes", fmt::to_string(fmt::join(nodes, ", ")));
  if (nodes.size() > 1) {
    add("CPUs busy, least busy node", Count(NumberIn(job, "least_busy_node_cpus")));
    add("CPUs busy, busiest node", Count(NumberIn(job, "most_busy_node_cpus")));
    add("Peak memory, fullest node", Bytes(NumberIn(job, "node_memory_peak_bytes")));
  }
  add("Exceptions so far", Listed(TextsIn(job, "past_exceptions")));
  std::vector<std::string> sources;
  for (const auto& each : MemberOf(job, "sources").items())
    sources.push_back(
        fmt::format("{} from {}", InWords(each.key()), each.value().get<std::string>()));
  if (!sources.empty()) card.note = fmt::format("Sources: {}.", fmt::join(sources, "; "));
  if (const auto meters = TextsIn(job, "energy_meters"); !meters.empty()) {
    card.note +=
        fmt::format(" Energy from {}: idle power is split by allocation, and the rest by use.",
                    fmt::join(meters, ", "));
  }
  return card;
}

Card AdviceCard(const Json& job, bool has_ended) {
  const Json& advice = MemberOf(job, "advice");
  Card card{.heading = "What to ask for next time", .sentences = TextsIn(advice, "evidence")};
  card.drawn["code"] = fmt::to_string(fmt::join(TextsIn(advice, "lines"), "\n"));
  if (advice.is_null()) {
    card.empty = has_ended
                     ? "No advice: it asked for about what it used, or too little was measured."
                     : "Advice comes once it has ended.";
  }
  return card;
}

Content ArrayPage(const Visit& visit, const Json& array) {
  const Json& tasks = ListIn(array, "array_tasks");
  Content page{.title = "Array " + TextIn(array, "job_id"),
               .subtitle = TextIn(tasks.front(), "name")};
  double total = 0;
  for (const auto& each : MemberOf(array, "tally").items()) {
    total += each.value().get<double>();
    page.tiles.push_back({Capitalized(InWords(each.key())), {Count(each.value().get<double>())}});
  }
  page.tiles.insert(page.tiles.begin(), {"Tasks", {Count(total)}});
  const bool has_ended = std::ranges::all_of(
      tasks, [](const Json& task) { return TextIn(task, "state") == "finished"; });
  Card table{.heading = "Tasks", .table = JobTable(visit, tasks.get_ref<const Json::array_t&>())};
  double shown = 0;
  for (const Json& task : tasks) shown += NumberIn(task, "tasks").value_or(1);
  if (shown < total) table.note = fmt::format("Only {} of the tasks are listed.", Count(shown));
  page.cards = {AdviceCard(array, has_ended), std::move(table)};
  return page;
}

Content OneJobPage(const Visit& visit, const Json& job) {
  const bool has_run = job.contains("start_time") || job.contains("run_seconds");
  Content page{.title = "Job " + TextIn(job, "job_id"),
               .subtitle = TextIn(job, "name"),
               .badge = StateCell(job),
               .tiles = has_run ? UseTiles(job) : RequestTiles(job)};
  if (const auto exceptions = TextsIn(job, "exceptions"); !exceptions.empty())
    page.notices.push_back({"Needs attention:", Listed(exceptions) + ".", true});
  if (std::optional<Notice> blocking = BlockingNotice(job))
    page.notices.push_back(*std::move(blocking));
  if (job.contains("explanation")) {
    page.cards.push_back({.heading = "Why it waits",
                          .sentences = TextsIn(MemberOf(job, "explanation"), "sentences")});
  }
  if (has_run) {
    page.cards.push_back(AdviceCard(job, TextIn(job, "state") == "finished"));
    page.cards.push_back(TimelineCard(job, visit.zone));
    // With nothing to paste, the pictures matter more.
    if (!job.contains("advice")) std::swap(page.cards.back(), page.cards[page.cards.size() - 2]);
  }
  const JobListing* listing = visit.snapshot().jobs.get();
  if (listing == nullptr) {
    page.notices.push_back(
        {"Partial.", "Live jobs are unknown just now. This is its last record in the accounting."});
  }
  if (std::optional<Card> gantt = GanttCard(job, listing ? listing->time : visit.now, visit.zone))
    page.cards.push_back(*std::move(gantt));
  page.cards.insert(page.cards.end(), {OwnerCard(visit, job), RunCard(visit, job)});
  return page;
}

// Without a listing, only a record in the ledger says anything certain.
absl::StatusOr<Json> FindRecord(std::string_view id, const JobSources& all) {
  const Snapshot empty{.jobs = std::make_shared<JobListing>()};
  absl::StatusOr<Json> job = FindJob(id, {empty, all.read_ledger, all.summary_of, all.options,
                                          all.scheduler, all.viewer, all.recent_waits});
  if (job.ok() && job->contains("outcome")) return job;
  return absl::UnavailableError(ToAbsl(kJobsUnknown));
}

}  // namespace

Content JobPage(const Visit& visit) {
  const std::string id(Trim(visit.Subject()));
  const absl::StatusOr<Json> job =
      (visit.snapshot().jobs ? FindJob : FindRecord)(id, visit.sources);
  if (job.ok()) return job->contains("tally") ? ArrayPage(visit, *job) : OneJobPage(visit, *job);
  if (absl::IsNotFound(job.status()))
    return {
        .status = 404, .title = "Job " + id, .notices = {{"Not found.", "No such job is known."}}};
  return {.status = 503,
          .title = "Job " + id,
          .notices = {{"Unknown.", std::string(MessageOf(job.status())), true}}};
}

}  // namespace batchsight::web
