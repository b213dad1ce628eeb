#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace batchsight {

// A label for every `hpc_` and `batchsight_` series, such as `cluster`.
struct CommonLabel {
  std::string name;
  std::string value;
};

using CommonLabels = std::vector<CommonLabel>;

// Those that have a value, repaired and cut like any other.
CommonLabels ShownLabels(CommonLabels labels);

// Whether it describes the exporter rather than the cluster.
inline bool IsOwnMetric(std::string_view name) { return !name.starts_with("hpc_"); }

}  // namespace batchsight
