#include "exporter/metrics/section.h"
#include "scrapers/model/resource_quota.h"

namespace batchsight {
namespace {

const Table<ResourceQuota> kQuotas(
    {{"rule", Text(&ResourceQuota::rule)},
     {"resource", Text(&ResourceQuota::resource)},
     {"user", Text(&ResourceQuota::users), "user"},
     {"project", Text(&ResourceQuota::projects), "project"},
     {"queue", Text(&ResourceQuota::queues)},
     {"hosts", Text(&ResourceQuota::hosts)},
     {"parallel_environment", Text(&ResourceQuota::parallel_environments)}},
    {
        {.name = "hpc_resource_quota_limit",
         .help = "The most that the jobs under a rule may hold: a count, bytes or seconds.",
         .combine = Combine::kSum,
         .value = Field<&ResourceQuota::limit>},
        {.name = "hpc_resource_quota_used",
         .help = "What the jobs under a rule hold now: a count, bytes or seconds.",
         .combine = Combine::kSum,
         .value = Field<&ResourceQuota::used>},
    });

void WriteResourceQuotaSection(const View& view, Page& page) {
  if (const auto* quotas = view.snapshot.resource_quotas.get()) page.Write(kQuotas, *quotas);
}

}  // namespace

Section ResourceQuotaSection() {
  return {"Resource quotas",
          "Grid Engine lists a limit only while some job counts against it. The labels after "
          "`resource` are the rule's filters, and may hold a list.",
          {&kQuotas},
          WriteResourceQuotaSection};
}

}  // namespace batchsight
