#pragma once

#include "exporter/app/command_line.h"
#include "exporter/app/flag_types.h"
#include "exporter/config/config.h"

// Flags that several subcommands share.
namespace batchsight {

// --scheduler alone.
void AddSchedulerChoice(CLI::App& command, Config& config);

// Which scheduler, and how to ask it.
void AddSchedulerFlags(CLI::App& command, Config& config);

// Where to listen, and for whom.
void AddWebFlags(CLI::App& command, Config& config);
void AddExternalUrlFlag(CLI::App& command, Config& config);

// --web.external-url alone.
void AddExternalUrlFlag(CLI::App& command, Config& config);

// Where finished jobs come from, and where they are kept.
void AddLedgerFlags(CLI::App& command, Config& config);

// Those and all the rest of the cluster role's flags.
void AddClusterFlags(CLI::App& command, Config& config);

}  // namespace batchsight
