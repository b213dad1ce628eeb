#include "exporter/app/digest_command.h"
#include "exporter/app/flags.h"
#include "exporter/app/history.h"
#include "exporter/app/job_commands.h"
#include "exporter/app/ledger_commands.h"
#include "exporter/app/node.h"
#include "exporter/app/password.h"
#include "exporter/app/serve.h"
#include "exporter/app/subcommands.h"

namespace batchsight {
namespace {

// The table of subcommands.
void AddSubcommands(Program& program, Config& config) {
  AddClusterFlags(
      AddSubcommand(program, "serve", "Poll the scheduler and serve /metrics", config, Serve),
      config);
  AddOnceSubcommand(program, config);
  AddClusterFlags(
      AddSubcommand(
          program, "check",
          "Check the configuration, the scheduler's commands, and that all jobs are visible",
          config, Check),
      config);
  AddPasswordSubcommand(program, config);
  AddNodeSubcommand(program);
  AddHistorySubcommands(program, config);
  AddDigestSubcommand(program, config);
  AddLedgerSubcommands(program, config);
  AddJobSubcommands(program);
}

}  // namespace
}  // namespace batchsight

int main(int argc, char** argv) {
  batchsight::Config config;
  batchsight::Program program;
  batchsight::AddSubcommands(program, config);
  return batchsight::ParseAndRun(program, argc, argv);
}
