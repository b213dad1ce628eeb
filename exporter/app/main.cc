#include "exporter/app/flags.h"
#include "exporter/app/logging.h"
#include "exporter/app/subcommands.h"

int main(int argc, char** argv) {
  batchsight::Invocation invocation = batchsight::ParseCommandLine(argc, argv);
  if (invocation.exit_code) return *invocation.exit_code;
  batchsight::Config& config = invocation.config;
  batchsight::SetUpLogging(config.log_level, config.log_format);
  if (const absl::Status read = batchsight::ReadConfigFile(config); !read.ok()) {
    return batchsight::CannotStart(absl::InvalidArgumentError(read.message()));
  }
  return invocation.subcommand(config);
}
