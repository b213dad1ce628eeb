#pragma once

#include <cstdint>
#include <mutex>

#include "exporter/cluster/cluster.h"
#include "exporter/http/server.h"
#include "exporter/web/cache.h"
#include "exporter/web/pages.h"

namespace batchsight {

// The routes of the cluster role, each behind the least that its caller must be allowed to see.
// Thread-safe.
class ClusterRoutes {
 public:
  // The referents outlive this.
  ClusterRoutes(Cluster& cluster, const Config& config) : cluster_(cluster), config_(config) {}

  // They refer to this object.
  Routes All();
  // See Role::restricted_metrics.
  SharedDocument RestrictedMetrics(const Request& request);

 private:
  using Route = Routes::mapped_type;
  using WithJobs = std::function<SharedDocument(const Request&, const JobSources&)>;

  Viewer ViewerOf(const Request& request) const;
  Route ForAllSeeing(Route route);
  Route WithSources(WithJobs answer);
  Route ApiRoute(const WithJobs& answer);
  Route PageRoute();
  std::shared_ptr<const WaitsByQueue> CachedWaits(const ReadTransaction& transaction);

  Cluster& cluster_;
  const Config& config_;
  web::Pages pages_;
  web::Cache<std::shared_ptr<const WaitsByQueue>> waits_{SteadySeconds};
  std::mutex reading_waits_;
  std::mutex mutex_;  // Guards the rest.
  // Rendered on request, since a site with passwords never needs it.
  SharedDocument metrics_;
  int64_t version_ = 0;
};

}  // namespace batchsight
