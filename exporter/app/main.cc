#include "exporter/app/flags.h"
#include "exporter/app/history.h"
#include "exporter/app/job_commands.h"
#include "exporter/app/node.h"
#include "exporter/app/subcommands.h"

namespace batchsight {
namespace {

// The table of subcommands.
void AddSubcommands(Flags top, Config& config) {
  AddClusterFlags(
      AddSubcommand(top, "serve", "Poll the scheduler and serve /metrics", config, Serve), config);
  AddClusterFlags(
      AddSubcommand(top, "once", "Poll each source once and print the page", config, Once), config);
  AddClusterFlags(
      AddSubcommand(top, "check", "Check configuration, commands and visibility", config, Check),
      config);
  AddNodeSubcommand(top);
  AddHistorySubcommands(top, config);
  AddJobSubcommands(top);
}

}  // namespace
}  // namespace batchsight

int main(int argc, char** argv) {
  batchsight::Config config;
  batchsight::CommandLine command_line;
  batchsight::AddSubcommands(command_line.top(), config);
  return command_line.Run(argc, argv);
}
