#include "exporter/metrics/section.h"
#include "scrapers/model/gpu.h"

namespace batchsight {
namespace {

const Table<XidErrors> kXidCounts(
    {{"gpu", Text(&XidErrors::gpu)}, {"xid", Text(&XidErrors::xid)}},
    {{.name = "hpc_gpu_xid_errors_total",
      .help =
          "Errors with this XID code that NVIDIA's driver has logged since the node role started.",
      .type = MetricType::kCounter,
      .value = Field<&XidErrors::count>}});

struct RecentXid {
  std::string_view gpu;
  std::string_view xid;
  std::string_view job_id;
  double time;
};

const Table<RecentXid> kRecentXids(
    {{"gpu", Text(&RecentXid::gpu)},
     {"xid", Text(&RecentXid::xid)},
     {"job_id", Text(&RecentXid::job_id)}},
    {{.name = "hpc_gpu_xid_last_timestamp_seconds",
      .help = "When the card last had this XID error while the job held it. The series lasts for "
              "an hour, even if the job ends.",
      .value = Field<&RecentXid::time>}});

void WriteXidSection(const View& view, Page& page) {
  const auto* errors = view.snapshot.xid_errors.get();
  if (errors == nullptr) return;
  page.Write(kXidCounts, *errors);
  page.WriteEach(kRecentXids, [&](auto add) {
    for (const XidErrors& each : *errors) {
      for (const XidErrors::Latest& latest : each.recent)
        add({each.gpu, each.xid, latest.job_id, latest.time});
    }
  });
}

}  // namespace

Section XidSection() {
  return {"XID errors",
          "From the node role, if it may read the kernel's log; see [GPUs](gpus.md#xid-errors). An "
          "error without a known job has no `job_id`.",
          {&kXidCounts, &kRecentXids},
          WriteXidSection};
}

}  // namespace batchsight
