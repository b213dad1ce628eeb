#pragma once

#include <string_view>

#include "scrapers/model/node_event.h"
#include "scrapers/model/parsed.h"

namespace batchsight::autoscaler {

// JSON lines, each in the format of docs/autoscaler.md or in that of ParallelCluster's .events
// files. The latter's lines that tell of no start or loss are passed over without being counted.
Parsed<ReportedEvent> ParseEventLines(std::string_view text);

}  // namespace batchsight::autoscaler
