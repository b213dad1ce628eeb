#pragma once

#include "exporter/http/document.h"
#include "exporter/metrics/health.h"

namespace batchsight {

// Each source's health, age and last error, as HTML. `now` is in Unix seconds.
SharedDocument StatusPage(const Health& health, double now);

}  // namespace batchsight
