#pragma once

#include <string_view>

#include "scrapers/io/command.h"

// Every Slurm command that batchsight runs. All of them print times in UTC.
namespace batchsight::slurm {

Command JobsCommand(std::string_view nonce);  // See SqueueFormat.
Command NodesCommand();
Command PartitionsCommand();
Command ReservationsCommand();
Command LicensesCommand();
Command SharesCommand();
Command DiagnosticsCommand();
Command ConfigCommand();
Command UserCommand(std::string_view user);

}  // namespace batchsight::slurm
