#pragma once

#include "exporter/app/command_line.h"

namespace batchsight {

void AddDigestSubcommand(Program& program, Config& config);

}  // namespace batchsight
