#include "exporter/app/schedulers.h"

#include "scrapers/slurm/scheduler.h"

namespace batchsight {

const std::vector<SchedulerKind>& SchedulerKinds() {
  static const std::vector<SchedulerKind> kinds = {
      slurm::Kind(),
  };
  return kinds;
}

}  // namespace batchsight
