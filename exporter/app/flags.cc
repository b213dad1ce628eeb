#include "exporter/app/flags.h"

#include <functional>
#include <string>
#include <vector>

#include "CLI/App.hpp"
#include "CLI/Config.hpp"
#include "CLI/Formatter.hpp"
#include "exporter/app/schedulers.h"
#include "exporter/app/subcommands.h"
#include "exporter/config/duration.h"
#include "fmt/core.h"
#include "scrapers/text/values.h"

namespace batchsight {
namespace {

// CLI11 reports a bad value through the exception that `set` throws.
CLI::Option* AddFlag(CLI::App& app, const std::string& name, const std::string& type,
                     const std::string& help, const std::function<void(const std::string&)>& set) {
  return app.add_option_function<std::string>(name, set, help)->type_name(type);
}

CLI::Option* AddText(CLI::App& app, const std::string& name, const std::string& type,
                     std::string& target, const std::string& help) {
  return AddFlag(app, name, type, help, [&target](const std::string& text) { target = text; })
      ->default_str(target);
}

void AddChoice(CLI::App& app, const std::string& name, const std::vector<std::string>& choices,
               std::string& target, const std::string& help) {
  AddText(app, name, "", target, help)->check(CLI::IsMember(choices));
}

template <typename Target>
CLI::Option* AddDuration(CLI::App& app, const std::string& name, Target& target,
                         const std::string& help) {
  return AddFlag(app, name, "DURATION", help, [name, &target](const std::string& text) {
    const absl::StatusOr<double> seconds = ParseTypedDuration(text);
    if (!seconds.ok()) throw CLI::ValidationError(name, std::string(seconds.status().message()));
    if (*seconds < kShortestInterval) throw CLI::ValidationError(name, "must be at least 10ms");
    target = *seconds;
  });
}

CLI::Option* AddAmount(CLI::App& app, const std::string& name, const std::string& type,
                       Amount (*parse)(std::string_view), size_t& target, const std::string& help) {
  return AddFlag(app, name, type, help, [=, &target](const std::string& text) {
    constexpr double kLargest = 1e15;
    const Amount amount = parse(text);
    if (!amount || *amount > kLargest)
      throw CLI::ValidationError(name, fmt::format("\"{}\" is not a valid {}", text, type));
    target = static_cast<size_t>(*amount);
  });
}

void AddPollFlags(CLI::App& app, PollOptions& poll) {
  AddDuration(app, "--poll.interval", poll.interval, "Time between polls of jobs and nodes")
      ->default_str("30s");
  AddDuration(app, "--poll.timeout", poll.timeout, "Time allowed for one request")
      ->default_str("20s");
  AddDuration(app, "--poll.max-age", poll.max_age,
              "How long data outlives failed polls (default: 10 intervals)");
  AddAmount(
      app, "--poll.max-reply-size", "SIZE",
      [](std::string_view text) { return ParseBytes(text, 1); }, poll.max_reply_bytes,
      "The largest reply accepted")
      ->default_str("512MiB");
  for (const std::string_view source : kSourceNames) {
    const auto set = [&poll, name = std::string(source)](int64_t votes) {
      if (votes < 0) poll.disabled.insert(name);
    };
    app.add_flag_function(fmt::format("--collector.{0},!--no-collector.{0}", source), set,
                          "On by default")
        ->group("Sources");
  }
}

void AddClusterFlags(CLI::App& app, Config& config) {
  std::vector<std::string> schedulers;
  for (const SchedulerKind& kind : SchedulerKinds()) schedulers.emplace_back(kind.name);
  AddChoice(app, "--scheduler", schedulers, config.scheduler, "Detected if absent");
  AddText(app, "--cluster", "NAME", config.cluster,
          "The cluster label (default: the scheduler's own name for it)");
  AddText(app, "--config.file", "FILE", config.config_file,
          "YAML file with thresholds, host groups and labels");
  AddText(app, "--web.listen-address", "HOST:PORT", config.listen_address, "Where `serve` listens");
  AddChoice(app, "--log.level", {"debug", "info", "warn", "error"}, config.log_level, "");
  AddChoice(app, "--log.format", {"logfmt", "json"}, config.log_format, "");
  AddPollFlags(app, config.poll);
  AddAmount(app, "--metrics.max-jobs", "NUMBER", ParseCount, config.metrics.max_jobs,
            "The most jobs with series of their own")
      ->default_val(config.metrics.max_jobs);
  AddAmount(app, "--metrics.max-owners", "NUMBER", ParseCount, config.metrics.max_owners,
            "The most owners before the smallest fold into (other)")
      ->default_val(config.metrics.max_owners);
  CLI::Option* record =
      AddText(app, "--record", "DIR", config.record_directory,
              "Save the scheduler's latest replies, unedited. They name users, jobs and hosts, and "
              "on some schedulers hold jobs' commands and environments");
  AddText(app, "--replay", "DIR", config.replay_directory,
          "Answer from a recording; run no command")
      ->excludes(record);
}

}  // namespace

Invocation ParseCommandLine(int argc, const char* const* argv) {
  Invocation invocation;
  CLI::App app("A Prometheus exporter for HPC batch schedulers.", "batchsight");
  app.set_version_flag("--version", "batchsight " BATCHSIGHT_VERSION);
  app.require_subcommand(1);
  app.get_formatter()->column_width(44);
  const auto add = [&](const std::string& name, auto subcommand,
                       const std::string& help) -> CLI::App& {
    return *app.add_subcommand(name, help)->callback([&invocation, subcommand] {
      invocation.subcommand = subcommand;
    });
  };
  AddClusterFlags(add("serve", Serve, "Poll the scheduler and serve /metrics"), invocation.config);
  AddClusterFlags(add("once", Once, "Poll each source once and print the page"), invocation.config);
  AddClusterFlags(add("check", Check, "Check configuration, commands and visibility"),
                  invocation.config);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    invocation.exit_code = app.exit(error) == 0 ? 0 : kExitUsage;
  }
  return invocation;
}

}  // namespace batchsight
