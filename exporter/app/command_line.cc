#include "exporter/app/command_line.h"

#include <utility>

#include "CLI/Config.hpp"
#include "CLI/Formatter.hpp"
#include "exporter/app/flag_types.h"
#include "exporter/app/man_page.h"
#include "exporter/app/subcommands.h"
#include "exporter/output/logging.h"
#include "fmt/format.h"

namespace batchsight {

Program::Program() : app("A Prometheus exporter for HPC batch schedulers.", "batchsight") {
  app.set_version_flag("--version", "batchsight " BATCHSIGHT_VERSION);
  app.add_flag("--man-page", wants_man_page, "Print the manual page in roff format, and exit");
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(38);
}

CLI::App& AddSubcommand(Program& program, const std::string& name, const std::string& help,
                        Config& config, std::function<int(const Config&)> run, CLI::App* group) {
  CLI::App& command = *(group != nullptr ? *group : program.app).add_subcommand(name, help);
  command.require_subcommand(0);
  const auto start = [&config, run = std::move(run)] {
    SetUpLogging(config.log_level, config.log_format);
    if (const absl::Status read = ReadConfigFile(config); !read.ok())
      return CannotStart(absl::InvalidArgumentError(read.message()));
    return run(config);
  };
  command.callback([&program, start] { program.chosen = start; });
  AddChoiceFlag(command, "--log.level", {"debug", "info", "warn", "error"}, config.log_level,
                "The lowest level that is logged");
  AddChoiceFlag(command, "--log.format", {"logfmt", "json"}, config.log_format,
                "The format of a log line");
  return command;
}

int ParseAndRun(Program& program, int argc, const char* const* argv) {
  try {
    program.app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return program.app.exit(error) == 0 ? 0 : kExitUsage;
  }
  if (program.wants_man_page) {
    fmt::print("{}", ManPage(program.app));
    return 0;
  }
  if (program.chosen) return program.chosen();
  program.app.exit(CLI::RequiredError::Subcommand(1));
  return kExitUsage;
}

}  // namespace batchsight
