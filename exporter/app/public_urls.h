#pragma once

#include "exporter/config/config.h"

namespace batchsight {

// `config`, with defaults for the addresses to which alerts and dashboards link.
Config WithPublicUrls(Config config);

}  // namespace batchsight
