#pragma once

#include <vector>

#include "exporter/config/setting.h"
#include "scrapers/quota/settings.h"

namespace batchsight {

// Reads the `disk` key.
std::vector<quota::FilesystemSettings> ReadFilesystems(const Setting& disk);

}  // namespace batchsight
