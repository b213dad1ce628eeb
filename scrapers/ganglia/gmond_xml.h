#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "scrapers/model/ganglia_host.h"
#include "scrapers/model/parsed.h"

namespace batchsight::ganglia {

// Past either, custom values are skipped and counted. A host keeps its first by name.
inline constexpr size_t kMaxCustomValuesPerHost = 200;
inline constexpr size_t kMaxCustomValues = 100000;

// The hosts of one cluster in what gmond or gmetad sends. `cluster` may be empty if there is only
// one. Values that have expired are left out.
absl::StatusOr<Parsed<GangliaHost>> ParseGmondXml(std::string xml, std::string_view cluster);

}  // namespace batchsight::ganglia
