#pragma once

#include <string>
#include <vector>

#include "exporter/digest/tally.h"
#include "exporter/output/json.h"

namespace batchsight::digest {

// The figures of one part of a message and, unless `by` is empty, its table. See docs/digest.md.
Json TotalsValues(const Tally& tally, const std::vector<std::string>& by);

}  // namespace batchsight::digest
