#pragma once

#include "exporter/http/document.h"
#include "scrapers/source/source.h"

namespace batchsight {

// The reply to /api/v1/autoscaler/events, from a reading of one AutoscalerReport, or null.
SharedDocument NodeEvents(const Reading* report);

}  // namespace batchsight
