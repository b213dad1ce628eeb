#pragma once

#include "scrapers/io/command.h"
#include "scrapers/io/site.h"
#include "scrapers/quota/settings.h"
#include "scrapers/source/source.h"

namespace batchsight::quota {

// The source "disk:NAME", of DiskUsage records. `commands` and `site` outlive it.
Source DiskSource(FilesystemSettings settings, CommandRunner& commands, Site& site);

}  // namespace batchsight::quota
