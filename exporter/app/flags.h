#pragma once

#include <functional>
#include <string>

#include "exporter/app/command_line.h"
#include "exporter/config/config.h"

// Flags that several subcommands share.
namespace batchsight {

// Adds a subcommand with the log flags. `run` is called with the log set up and the configuration
// file read.
Flags AddSubcommand(Flags parent, const std::string& name, const std::string& help, Config& config,
                    std::function<int(const Config&)> run);

// --scheduler alone.
void AddSchedulerChoice(Flags flags, Config& config);

// Which scheduler, and how to ask it.
void AddSchedulerFlags(Flags flags, Config& config);

// Where to listen, and for whom.
void AddWebFlags(Flags flags, Config& config);

// Where finished jobs come from, and where they are kept.
void AddLedgerFlags(Flags flags, Config& config);

// Those and all the rest of the cluster role's flags.
void AddClusterFlags(Flags flags, Config& config);

}  // namespace batchsight
