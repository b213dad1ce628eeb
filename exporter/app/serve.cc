#include "exporter/app/cluster.h"
#include "exporter/app/role.h"
#include "exporter/app/subcommands.h"
#include "exporter/http/job_api.h"
#include "exporter/http/node_events.h"
#include "exporter/http/node_targets.h"
#include "exporter/http/status_page.h"

namespace batchsight {
namespace {

Role ClusterRole(Cluster& cluster) {
  return {cluster.kind().name, cluster.board(),
          [&](const SourceBoard::State& state) { return cluster.Render(state); },
          [&] { cluster.Cancel(); }, [&] { cluster.Reload(); }};
}

Routes::mapped_type JobRoute(Cluster& cluster,
                             SharedDocument (*answer)(const Request&, const JobSources&)) {
  return [&cluster, answer](const Request& request) {
    const SourceBoard::State state = cluster.board().Current();
    return answer(request, {state.snapshot.Find<Job>(), cluster.job_tracker(),
                            cluster.books().ledger(), *cluster.options()});
  };
}

Routes ClusterRoutes(Cluster& cluster, const Config& config) {
  return {
      {"/",
       [&](const Request&) {
         return StatusPage(cluster.HealthOf(cluster.board().Current()),
                           absl::ToDoubleSeconds(cluster.clock().Now() - absl::UnixEpoch()));
       }},
      {"/sd",
       [&](const Request&) {
         const SourceBoard::State state = cluster.board().Current();
         return NodeTargets(state.snapshot.Find<Node>(), cluster.HealthOf(state).cluster,
                            config.node_port);
       }},
      {"/api/v1/jobs", JobRoute(cluster, ListJobs)},
      {"/api/v1/jobs/*", JobRoute(cluster, ShowJob)},
      {"/api/v1/autoscaler/events",
       [&](const Request&) { return NodeEvents(cluster.node_watch().Report().get()); }},
  };
}

}  // namespace

int Serve(const Config& config) {
  const auto opened = Cluster::Open(config, Purpose::kServe);
  if (!opened.ok()) return CannotStart(opened.status());
  return ServeRole(ClusterRole(**opened), config, ClusterRoutes(**opened, config));
}

int Once(const Config& config) {
  const auto opened = Cluster::Open(config);
  if (!opened.ok()) return CannotStart(opened.status());
  return PrintOnce(ClusterRole(**opened));
}

}  // namespace batchsight
