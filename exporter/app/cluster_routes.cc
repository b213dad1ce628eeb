#include "exporter/app/cluster_routes.h"

#include <utility>

#include "exporter/api/job_api.h"
#include "exporter/api/node_events.h"
#include "exporter/api/node_targets.h"
#include "exporter/exposition/text_page.h"
#include "fmt/format.h"
#include "scrapers/text/strings.h"

namespace batchsight {
namespace {

SharedDocument AccessRefusal(const Request& request, const Viewer& viewer) {
  if (!request.caller.munge_failure.empty())
    return PlainText(403, request.caller.munge_failure + "\n");
  return PlainText(absl::IsPermissionDenied(viewer.restriction()) ? 403 : 503,
                   fmt::format("{} {}\n", MessageOf(viewer.restriction()), kHowToSeeJobs));
}

}  // namespace

Viewer ClusterRoutes::ViewerOf(const Request& request) const {
  return {request.caller, config_.access, cluster_.pipeline().privacy().Rights()};
}

ClusterRoutes::Route ClusterRoutes::ForAllSeeing(Route route) {
  return [this, route = std::move(route)](const Request& request) {
    const Viewer viewer = ViewerOf(request);
    return viewer.sees_everything() ? route(request) : AccessRefusal(request, viewer);
  };
}

ClusterRoutes::Route ClusterRoutes::WithSources(WithJobs answer) {
  return [this, answer = std::move(answer)](const Request& request) {
    // The scheduler is asked for its rights before a poll is shown, so the poll must be read first.
    const Snapshot snapshot = cluster_.Current().snapshot;
    const ReadLedger read = std::bind_front(&Pipeline::Read, &cluster_.pipeline());
    return answer(request,
                  {snapshot, read, std::bind_front(&Pipeline::SummaryOf, &cluster_.pipeline()),
                   *cluster_.options(), cluster_.kind().name, ViewerOf(request),
                   std::bind_front(&ClusterRoutes::CachedWaits, this)});
  };
}

std::shared_ptr<const WaitsByQueue> ClusterRoutes::CachedWaits(const ReadTransaction& transaction) {
  return waits_.Get("", reading_waits_,
                    [&] { return std::make_shared<const WaitsByQueue>(RecentWaits(transaction)); });
}

ClusterRoutes::Route ClusterRoutes::ApiRoute(const WithJobs& answer) {
  return WithSources([answer](const Request& request, const JobSources& sources) {
    return sources.viewer.sees_some_jobs() ? answer(request, sources)
                                           : AccessRefusal(request, sources.viewer);
  });
}

ClusterRoutes::Route ClusterRoutes::PageRoute() {
  return WithSources([this](const Request& request, const JobSources& sources) {
    return pages_.Answer({request, sources, cluster_.HealthOf(cluster_.monitor().Current()),
                          UnixSeconds(cluster_.clock()), cluster_.clock().Zone(),
                          config_.path_prefix});
  });
}

Routes ClusterRoutes::All() {
  Routes routes = {
      {"/sd", ForAllSeeing([this](const Request&) {
         const SourceMonitor::State state = cluster_.Current();
         return NodeTargets(state.snapshot.nodes.get(), cluster_.HealthOf(state).cluster,
                            config_.node_port);
       })},
      {"/api/v1/autoscaler/events", ForAllSeeing([this](const Request&) {
         return NodeEvents(cluster_.Current().snapshot.autoscaler.get());
       })},
      {"/api/v1/jobs", ApiRoute(ListJobs)},
      {"/api/v1/jobs/*", ApiRoute(ShowJob)},
  };
  for (const char* path : web::Pages::kPaths) routes[path] = PageRoute();
  return routes;
}

SharedDocument ClusterRoutes::RestrictedMetrics(const Request& request) {
  if (ViewerOf(request).sees_everything()) return nullptr;
  const std::lock_guard lock(mutex_);
  const SourceMonitor::State state = cluster_.monitor().Current();
  if (!metrics_ || state.version != version_) {
    metrics_ = Compressed(TextPage::kContentType,
                          [&](const TextSink& sink) { cluster_.RenderRestricted(state, sink); });
    version_ = state.version;
  }
  return metrics_;
}

}  // namespace batchsight
