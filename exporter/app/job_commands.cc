#include "exporter/app/job_commands.h"

#include <pwd.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <utility>

#include "absl/strings/numbers.h"
#include "exporter/access/munge.h"
#include "exporter/accounting/job_store.h"
#include "exporter/app/flags.h"
#include "exporter/app/ledger_access.h"
#include "exporter/app/stop_signal.h"
#include "exporter/app/subcommands.h"
#include "exporter/cluster/schedulers.h"
#include "exporter/config/login_file.h"
#include "exporter/console/console.h"
#include "fmt/format.h"
#include "fmt/ranges.h"
#include "scrapers/io/curl_client.h"
#include "scrapers/io/local_environment.h"
#include "scrapers/io/process_runner.h"
#include "scrapers/text/status_macros.h"
#include "scrapers/text/strings.h"

namespace batchsight {
namespace {

using console::Console;

constexpr int kExitInterrupted = 130;
constexpr CurlClient::Limits kExporterLimits{std::chrono::seconds(5), size_t{64} << 20};

struct Options {
  Config config;
  std::vector<std::string> ids;
  bool json = false;
  bool only_mine = false;
  Amount since;  // Seconds ago.
  console::JobFilter filter;
  console::LogOptions logs;
  console::KillOptions kill;
  HttpServer exporter;
  std::string login_file;
  std::string exporter_user;
};

// Whether it did all that was asked, or else what is wrong with the request.
using Action = absl::StatusOr<bool> (*)(Console& console, Options& options);

int Run(Action action, Options& options) {
  const Config& config = options.config;
  LocalEnvironment environment;
  const absl::StatusOr<const SchedulerKind*> kind = ChooseScheduler(config.scheduler, environment);
  if (!kind.ok()) return CannotStart(kind.status());
  ProcessRunner runner(
      {std::chrono::duration<double>(config.poll.timeout), config.poll.max_reply_bytes});
  const SystemClock clock;
  const SchedulerIo io{runner, environment, clock, config.schedulers};
  const std::unique_ptr<JobControl> control = (*kind)->open_control(io);
  const StopSignal stop([&runner] { runner.Cancel(); }, kExitInterrupted);
  Console console{**kind, io, *control, [&stop] { return stop.received(); }};
  const absl::StatusOr<bool> succeeded = action(console, options);
  if (!succeeded.ok()) return CannotStart(succeeded.status());
  if (stop.received()) return kExitInterrupted;
  if (std::ferror(stdout) != 0) return CannotStart(absl::DataLossError("cannot write the output"));
  return *succeeded ? 0 : kExitFailure;
}

void SplitAtCommas(std::vector<std::string>& values) {
  for (const std::string& value : std::exchange(values, {})) {
    for (const std::string_view part : Split(value, ',')) values.emplace_back(Trim(part));
  }
}

// Makes each request prove its user, if the exporter's is known and MUNGE runs on this host.
absl::Status UseMunge(Options& options, HostEnvironment& environment) {
  const std::string given = options.exporter_user.empty()
                                ? environment.Variable("BATCHSIGHT_USER").value_or("")
                                : options.exporter_user;
  const std::string name = given.empty() ? "batchsight" : given;
  uid_t reader = 0;
  if (const passwd* entry = getpwnam(name.c_str())) {
    reader = entry->pw_uid;
  } else if (!absl::SimpleAtoi(name, &reader)) {
    return given.empty() ? absl::OkStatus()
                         : absl::InvalidArgumentError("--exporter.user: no such user: " + given);
  }
  options.exporter.header_for =
      [reader, socket = options.config.access.munge_socket](const std::string& path) {
        const absl::StatusOr<std::string> credential = EncodeCredential(socket, reader, path);
        return credential.ok() ? fmt::format("Authorization: {}{}", kMungeScheme, *credential) : "";
      };
  return absl::OkStatus();
}

// Null if none is to be asked.
absl::StatusOr<std::unique_ptr<CurlClient>> OpenExporter(Options& options,
                                                         HostEnvironment& environment) {
  HttpServer& server = options.exporter;
  if (server.url.empty()) {
    server.url =
        environment.Variable("BATCHSIGHT_URL").value_or("http://" + Config().listen_address);
  }
  if (server.url == "none") return nullptr;
  if (!options.login_file.empty()) {
    ASSIGN_OR_RETURN(const Login login, ReadLoginFile(options.login_file));
    server.headers.push_back(login.Header());
  } else {
    RETURN_IF_ERROR(UseMunge(options, environment));
  }
  return CurlClient::Create(server, kExporterLimits);
}

absl::Status ReadAccountingFiles(Config config, double since,
                                 const std::function<void(const FinishedJob&)>& visit) {
  config.accounting.history =
      absl::ToDoubleSeconds(absl::Now() - absl::UnixEpoch()) - since + kHour;
  ASSIGN_OR_RETURN(const auto cluster, Cluster::Open(config, Purpose::kHistory));
  return ImportAndUse(*cluster, [&](const ReadTransaction& transaction) {
    ForEachEndedSince(transaction, since, [&](const FinishedJob& record, OwnerId) {
      if (record.part.empty()) visit(WithParts(transaction, record));
    });
    return transaction.database.status();
  });
}

absl::StatusOr<bool> FinishedJobs(Console& console, Options& options) {
  std::vector<std::string>& states = options.filter.states;
  const std::string finished(Name(JobState::kFinished));
  if (std::ranges::count(states, finished) != std::ssize(states))
    return absl::InvalidArgumentError("--since lists only finished jobs; leave out --state");
  states = {finished};
  ASSIGN_OR_RETURN(const auto exporter, OpenExporter(options, console.io.environment));
  return console::ListFinishedJobs(
      console, options.filter, std::max(0.0, console.Now() - *options.since), exporter.get(),
      std::bind_front(ReadAccountingFiles, options.config), options.json);
}

absl::StatusOr<bool> Jobs(Console& console, Options& options) {
  console::JobFilter& filter = options.filter;
  for (auto* list :
       {&filter.users, &filter.queues, &filter.accounts, &filter.states, &filter.nodes})
    SplitAtCommas(*list);
  std::vector<std::string_view> states;
  for (const JobState state : kUnfinishedStates) states.push_back(Name(state));
  states.push_back(Name(JobState::kFinished));
  for (std::string& state : filter.states) {
    state = Lower(state);
    if (std::ranges::count(states, state) > 0) continue;
    return absl::InvalidArgumentError(
        fmt::format("--state: {} not in {}", state, fmt::join(states, "|")));
  }
  HostEnvironment& environment = console.io.environment;
  if (options.only_mine) filter.users.push_back(environment.UserName(environment.OwnUserId()));
  if (options.since) return FinishedJobs(console, options);
  return console::ListJobs(console, filter, options.json);
}

absl::StatusOr<bool> Queues(Console& console, Options& options) {
  return console::ListQueues(console, options.json);
}

absl::StatusOr<bool> Show(Console& console, Options& options) {
  ASSIGN_OR_RETURN(const auto refs, console::ParseIds(console.control, options.ids));
  ASSIGN_OR_RETURN(const auto exporter, OpenExporter(options, console.io.environment));
  return console::ShowJobs(console, refs, exporter.get(), options.json);
}

absl::StatusOr<bool> PrintScript(Console& console, Options& options) {
  ASSIGN_OR_RETURN(const auto refs, console::ParseIds(console.control, options.ids));
  if (refs.size() > 1) return absl::InvalidArgumentError("name one job");
  return console::PrintScript(console, refs.front());
}

absl::StatusOr<bool> Logs(Console& console, Options& options) {
  ASSIGN_OR_RETURN(auto refs, console::ParseIds(console.control, options.ids));
  return console::PrintLogs(console, std::move(refs), options.logs);
}

absl::StatusOr<bool> Kill(Console& console, Options& options) {
  ASSIGN_OR_RETURN(const auto refs, console::ParseIds(console.control, options.ids));
  for (const JobRef& ref : refs) {
    if (!ref.only_waiting) continue;
    return absl::InvalidArgumentError(fmt::format(
        "{0}_* would spare no running task: name the whole array as {0}, or tasks as {0}_N",
        ref.number));
  }
  return console::KillJobs(console, refs, options.kill);
}

void AddFilterFlags(CLI::App& command, Options& options) {
  console::JobFilter& filter = options.filter;
  command.add_flag("--me", options.only_mine, "Only your own jobs");
  AddListFlag(command, "-u,--user", "NAME,...", filter.users, "Jobs of these users");
  AddListFlag(command, "-q,--queue", "NAME,...", filter.queues,
              "Jobs in these queues or partitions");
  AddListFlag(command, "-A,--account", "NAME,...", filter.accounts,
              "Jobs of these accounts or projects");
  AddListFlag(command, "-s,--state", "STATE,...", filter.states,
              "Jobs in these states, such as pending or running (default: all except finished)");
  AddListFlag(command, "--node", "NAME,...", filter.nodes, "Jobs on these nodes");
  AddListFlag(command, "--name", "PATTERN", filter.names,
              "Jobs whose name matches the pattern; * and ? work as in a shell");
}

void AddExporterFlags(CLI::App& command, Options& options) {
  HttpServer& server = options.exporter;
  AddTextFlag(
      command, "--exporter.url", "URL", server.url,
      "The exporter's URL, or 'none' to use no exporter (default: $BATCHSIGHT_URL, or this host)");
  AddTextFlag(command, "--exporter.ca-file", "FILE", server.ca_file,
              "The CA certificates to trust (default: the system's)");
  AddTextFlag(command, "--exporter.cert-file", "FILE", server.cert_file,
              "The client certificate to send to the exporter");
  AddTextFlag(command, "--exporter.key-file", "FILE", server.key_file,
              "The client certificate's key (default: in the certificate's file)");
  AddTextFlag(command, "--exporter.login-file", "FILE", options.login_file,
              "A file that contains USER:PASSWORD");
  AddTextFlag(
      command, "--exporter.user", "USER", options.exporter_user,
      "The user that the exporter runs as, for MUNGE (default: $BATCHSIGHT_USER, or batchsight)");
}

void AddLogFlags(CLI::App& command, console::LogOptions& options) {
  command.add_flag("-f,--follow", options.follow,
                   "Keep printing new output until the jobs have ended");
  AddCustomFlag(command, "-n,--tail", "LINES", "", "Start with only the last lines of each file",
                [&options](const std::string& text) {
                  if (absl::SimpleAtoi(text, &options.tail.emplace())) return absl::OkStatus();
                  return absl::InvalidArgumentError("must be a whole number");
                });
  AddSecondsFlag(command, "--poll.interval", options.poll_interval,
                 "Time between polls of the scheduler while following");
}

}  // namespace

void AddJobSubcommands(Program& program) {
  const auto options = std::make_shared<Options>();
  const auto add = [&](CLI::App* group, const char* name, const char* help,
                       Action action) -> CLI::App& {
    CLI::App& command = AddSubcommand(
        program, name, help, options->config,
        [options, action](const Config&) { return Run(action, *options); }, group);
    AddSchedulerChoice(command, options->config);
    AddTextFlag(command, "--config.file", "FILE", options->config.config_file,
                "The exporter's YAML configuration file");
    AddSecondsFlag(command, "--poll.timeout", options->config.poll.timeout,
                   "Time allowed for one request");
    if (action != Jobs && action != Queues)
      AddListFlag(command, "id", "ID", options->ids,
                  "A job id: 123, 123_4 for an array task, or the scheduler's own form");
    if (action == Jobs || action == Queues || action == Show)
      command.add_flag("--json", options->json, "Print JSON");
    return command;
  };
  CLI::App& jobs = add(nullptr, "jobs", "List jobs", Jobs);
  AddFilterFlags(jobs, *options);
  AddSecondsFlag(
      jobs, "--since", options->since,
      "List the jobs that ended in the last DURATION, such as 7d, with their efficiency and waste");
  AddTextFlag(jobs, "--accounting.path", "PATH", options->config.accounting.path,
              "The accounting file or directory that --since reads if there is no exporter "
              "(default: the scheduler's own)");
  AddExporterFlags(jobs, *options);
  add(nullptr, "queues", "List queues, with their free capacity and limits", Queues);

  CLI::App* job =
      program.app.add_subcommand("job", "Show a job's details, script or logs, or end jobs")
          ->require_subcommand(1);
  AddExporterFlags(
      add(job, "show", "Show what a job requested and used, advice for it, and why it waits", Show),
      *options);
  add(job, "script", "Print a job's script", PrintScript);
  AddLogFlags(add(job, "logs", "Print jobs' output and errors", Logs), options->logs);
  CLI::App& kill = add(job, "kill", "End jobs. On a terminal, ask for confirmation first", Kill);
  kill.add_flag("--hard", options->kill.hard, "Force the job to end, if it is stuck in deletion");
  kill.add_flag("-y,--yes", options->kill.confirmed, "Do not ask for confirmation");
}

}  // namespace batchsight
