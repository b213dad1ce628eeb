#include "exporter/metrics/section.h"
#include "exporter/snapshot/job_gaps.h"

namespace batchsight {
namespace {

using enum MetricType;

struct SeriesLimit {
  std::string_view name;
  size_t limit;
  size_t omitted;
};

const Table<Health> kBuild({{"version", Text(&Health::version)}},
                           {{.name = "batchsight_build_info",
                             .help = "Always 1, with the version of batchsight.",
                             .value = One}});

const Table<Health> kCluster(
    {{"cluster", Text(&Health::cluster)},
     {"cluster_name", Text(&Health::cluster)},
     {"scheduler", Text(&Health::scheduler)}},
    {{.name = "batchsight_cluster_info",
      .help =
          "Always 1, once the cluster's name is known. `cluster_name` repeats the name, so that "
          "an alert can tell when a site's own `cluster` label has replaced it.",
      .value = [](const Health& health) {
        return health.cluster.empty() || health.scheduler.empty() ? Amount() : 1;
      }}});

const Table<Health> kLinks(
    {{"pages", Text(&Health::pages_url)}, {"grafana", Text(&Health::grafana_url)}},
    {{.name = "batchsight_links_info",
      .help = "Always 1, with the addresses to which alerts and dashboards link: "
              "--web.external-url and --grafana.url, or their defaults.",
      .value = [](const Health& health) {
        return health.pages_url.empty() && health.grafana_url.empty() ? Amount() : 1;
      }}});

const Table<Health> kProcess(
    {},
    {
        {.name = "batchsight_config_last_reload_successful",
         .help = "0 if the configuration file was invalid at the last SIGHUP. The previous "
                 "configuration then stays in use.",
         .value = Field<&Health::last_reload_successful>},
        {.name = "batchsight_access_restricted",
         .help = "1 if these metrics leave out owners and jobs, because the caller may not see "
                 "them. Absent if the caller sees everything.",
         .value = [](const Health& health) { return health.is_restricted ? 1 : Amount(); }},
        {.name = "process_cpu_seconds_total",
         .help = "CPU time of the exporter, without the commands that it runs, at the last poll.",
         .type = kCounter,
         .value = [](const Health& health) { return health.process.cpu_seconds; }},
        {.name = "process_resident_memory_bytes",
         .help = "Resident memory of the exporter at the last poll.",
         .value = [](const Health& health) { return health.process.resident_bytes; }},
    });

const Table<SourceHealth> kSources(
    {{"source", Text(&SourceHealth::name)}},
    {
        {.name = "batchsight_source_up",
         .help = "1 if the source's latest poll succeeded. 0 if it failed, or if the first poll "
                 "has not ended yet.",
         .value = Field<&SourceHealth::up>},
        {.name = "batchsight_source_warning",
         .help = "1 if the source's latest successful poll gave a warning, for example about a "
                 "part that it could not read. The status page and `check` show the warning.",
         .value = [](const SourceHealth& source) -> Amount { return !source.warning.empty(); }},
        {.name = "batchsight_source_last_success_timestamp_seconds",
         .help = "When a poll of the source last succeeded.",
         .value = Field<&SourceHealth::last_success>},
        {.name = "batchsight_source_duration_seconds",
         .help = "How long the source's latest poll took.",
         .value = Field<&SourceHealth::duration_seconds>},
        {.name = "batchsight_source_interval_seconds",
         .help = "Time between polls of the source.",
         .value = Field<&SourceHealth::interval_seconds>},
        {.name = "batchsight_source_polls_total",
         .help = "Polls of the source that have ended.",
         .type = kCounter,
         .value = Field<&SourceHealth::polls>},
        {.name = "batchsight_source_failures_total",
         .help = "Polls of the source that failed.",
         .type = kCounter,
         .value = Field<&SourceHealth::failures>},
        {.name = "batchsight_records_skipped_total",
         .help = "Records that could not be read, counted at each poll.",
         .type = kCounter,
         .value = Field<&SourceHealth::records_skipped>},
    });

const Table<SeriesLimit> kSeriesLimits(
    {{"budget", Text(&SeriesLimit::name)}},
    {
        {.name = "batchsight_budget_limit",
         .help = "Series limit: the maximum number of jobs or owners that get series of their own.",
         .value = Field<&SeriesLimit::limit>},
        {.name = "batchsight_budget_omitted",
         .help = "Jobs that are left out, or owners that are summed as (other), because of the "
                 "series limit.",
         .value = Field<&SeriesLimit::omitted>},
    });

struct GapRow {
  std::string_view resource;
  int64_t jobs;
};

const Table<GapRow> kUnlistedNodes(
    {}, {{.name = "batchsight_jobs_on_unlisted_nodes",
          .help = "Jobs on a node that is missing from the scheduler's list of nodes.",
          .value = Field<&GapRow::jobs>}});

const Table<GapRow> kUnreadableJobs(
    {{"resource", Text(&GapRow::resource)}},
    {{.name = "batchsight_unreadable_requests",
      .help = "Jobs that ask for the resource in a form that batchsight cannot read. The amount is "
              "unknown for these jobs.",
      .value = Field<&GapRow::jobs>}});

const Table<GapRow> kUnreadableRecords(
    {{"resource", Text(&GapRow::resource)}},
    {{.name = "batchsight_unreadable_finished_requests_total",
      .help = "Finished jobs that asked for the resource in a form that batchsight cannot read. It "
              "counts the accounting records read since the exporter started.",
      .type = kCounter,
      .value = Field<&GapRow::jobs>}});

void WriteJobGaps(const Snapshot& snapshot, Page& page) {
  const auto write = [&](const Table<GapRow>& table, const UnreadableRequests& requests) {
    page.WriteEach(table, [&](auto add) {
      for (const Resource resource : kResourceKinds)
        add({Name(resource), requests.Of(resource).jobs});
    });
  };
  if (snapshot.jobs && snapshot.nodes) {
    const UnlistedNodes unlisted = FindUnlistedNodes(snapshot.jobs->jobs, *snapshot.nodes);
    page.WriteEach(kUnlistedNodes, [&](auto add) { add({"", unlisted.gap.jobs}); });
  }
  if (snapshot.jobs) write(kUnreadableJobs, FindUnreadableRequests(snapshot.jobs->jobs));
  if (snapshot.unreadable_records) write(kUnreadableRecords, *snapshot.unreadable_records);
}

void WriteHealthSection(const View& view, Page& page) {
  page.WriteEach(kBuild, [&](auto add) { add(view.health); });
  page.WriteEach(kCluster, [&](auto add) { add(view.health); });
  page.WriteEach(kLinks, [&](auto add) { add(view.health); });
  page.WriteEach(kProcess, [&](auto add) { add(view.health); });
  page.WriteEach(kSources, [&](auto add) {
    for (const SourceHealth& source : view.health.sources) {
      if (!source.absent && !(source.slow && source.polls == 0)) add(source);
    }
  });
  WriteJobGaps(view.snapshot, page);
  if (view.workload == nullptr) return;
  page.Write(kSeriesLimits, {{"jobs", view.options.max_jobs, view.workload->jobs_omitted()},
                             {"owners", view.options.max_owners, view.workload->owners_folded()}});
}

}  // namespace

Section HealthSection() {
  return {"Exporter health",
          "A source that is switched off, or that the site has not set up, has no series. `budget` "
          "names a series limit: `jobs` or `owners`. `resource` is `cpus`, `gpus`, `memory` or "
          "`nodes`.",
          {&kBuild, &kCluster, &kLinks, &kProcess, &kSources, &kUnlistedNodes, &kUnreadableJobs,
           &kUnreadableRecords, &kSeriesLimits},
          WriteHealthSection};
}

}  // namespace batchsight
