#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "exporter/autoscaling/options.h"
#include "exporter/energy/options.h"
#include "exporter/labels/label_policy.h"
#include "exporter/tracking/exceptions.h"

namespace re2 {
class RE2;
}

namespace batchsight {

struct HostGroupPattern {
  std::string group;
  std::shared_ptr<const re2::RE2> pattern;  // Must match a node's whole name.
};

struct MetricsOptions {
  size_t max_jobs = 10000;
  size_t max_owners = 5000;
  LabelPolicy labels;
  ExceptionRules exceptions;
  AutoscalerOptions autoscaler;
  EnergyOptions energy;
  std::vector<HostGroupPattern> host_groups;
};

}  // namespace batchsight
