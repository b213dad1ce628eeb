#include "exporter/app/schedulers.h"

#include "scrapers/gridengine/scheduler.h"
#include "scrapers/lsf/scheduler.h"
#include "scrapers/pbs/scheduler.h"
#include "scrapers/slurm_rest/scheduler.h"

namespace batchsight {

const std::vector<SchedulerKind>& SchedulerKinds() {
  static const std::vector<SchedulerKind> kinds = {
      slurm_rest::Kind(), gridengine::Kind(), pbs::TorqueKind(), pbs::PbsKind(), lsf::Kind(),
  };
  return kinds;
}

}  // namespace batchsight
