#include "exporter/app/flags.h"

#include <vector>

#include "absl/strings/numbers.h"
#include "exporter/cluster/schedulers.h"
#include "re2/re2.h"

namespace batchsight {

void AddSchedulerChoice(CLI::App& command, Config& config) {
  std::vector<std::string> schedulers;
  for (const SchedulerKind& kind : SchedulerKinds()) schedulers.emplace_back(kind.name);
  AddChoiceFlag(command, "--scheduler", schedulers, config.scheduler,
                "The scheduler to read (default: detected)");
}

void AddSchedulerFlags(CLI::App& command, Config& config) {
  AddSchedulerChoice(command, config);
  AddTextFlag(command, "--cluster", "NAME", config.cluster,
              "The cluster label (default: the scheduler's own name for it)");
  AddTextFlag(command, "--config.file", "FILE", config.config_file, "The YAML configuration file");
  AddSecondsFlag(command, "--poll.timeout", config.poll.timeout, "Time allowed for one request");
  AddBytesFlag(command, "--poll.max-reply-size", config.poll.max_reply_bytes,
               "The size of the largest reply to accept");
  SchedulerSettings::SlurmRest& rest = config.schedulers.slurm_rest;
  AddTextFlag(command, "--slurm.rest.url", "URL", rest.url,
              "Read Slurm through slurmrestd: http://HOST:PORT, https://HOST:PORT or unix:///PATH");
  AddTextFlag(command, "--slurm.rest.token-file", "FILE", rest.token_file,
              "A file with the JWT for slurmrestd, which is read again for each request");
  AddTextFlag(command, "--slurm.rest.user", "NAME", rest.user, "The user that the token is for");
  AddTextFlag(command, "--slurm.rest.ca-file", "FILE", rest.ca_file,
              "The CA certificates to trust (default: the system's)");
  AddTextFlag(
      command, "--slurm.rest.api-version", "VERSION", rest.api_version,
      "The REST API version, such as v0.0.41 (default: the newest that both sides support)");
}

void AddWebFlags(CLI::App& command, Config& config) {
  AddTextFlag(command, "--web.listen-address", "HOST:PORT", config.listen_address,
              "Where to listen");
  AddTextFlag(command, "--web.config.file", "FILE", config.web_config_file,
              "A file that sets TLS, client certificates and passwords, in the format of other "
              "Prometheus exporters");
}

void AddExternalUrlFlag(CLI::App& command, Config& config) {
  AddCustomFlag(
      command, "--web.external-url", "URL", "",
      "The address, with any path prefix, at which people reach the pages",
      [&config](const std::string& url) {
        if (RE2::FullMatch(url, R"((https?://[^/?#]+((?:/[-\w.~]+)*))/?)", &config.external_url,
                           &config.path_prefix)) {
          return absl::OkStatus();
        }
        return absl::InvalidArgumentError("must be like https://portal.example.org/batchsight");
      });
}

void AddLedgerFlags(CLI::App& command, Config& config) {
  AccountingOptions& options = config.accounting;
  AddTextFlag(command, "--storage.path", "DIR", options.storage_path,
              "The directory of the ledger of finished jobs (default: a temporary ledger)");
  AddTextFlag(command, "--accounting.path", "PATH", options.path,
              "An accounting file, or a directory of them (default: the scheduler's own)");
  AddSecondsFlag(command, "--accounting.history", options.history,
                 "How much history a new ledger imports from Slurm's database");
}

void AddClusterFlags(CLI::App& command, Config& config) {
  AddSchedulerFlags(command, config);
  AddLedgerFlags(command, config);
  AddSecondsFlag(command, "--storage.retention", config.accounting.retention,
                 "How long the ledger keeps each job's record (default: for ever)");
  AddSecondsFlag(command, "--poll.interval", config.poll.interval,
                 "Time between polls of jobs and nodes");
  AddSecondsFlag(command, "--poll.max-age", config.poll.max_age,
                 "How long old data is served while polls fail (default: 10 intervals)");
  AddWebFlags(command, config);
  AddExternalUrlFlag(command, config);
  AddCustomFlag(
      command, "--grafana.url", "URL", "",
      "The address at which people reach Grafana, for the links in alerts (default: port 3000 on "
      "the host of the pages)",
      [&config](const std::string& url) {
        if (RE2::FullMatch(url, R"((https?://[^/?#\s]+(?:/[-\w.~]+)*)/?)", &config.grafana_url))
          return absl::OkStatus();
        return absl::InvalidArgumentError("must be like https://grafana.example.org");
      });
  AddCustomFlag(command, "--sd.node-port", "PORT", std::to_string(config.node_port),
                "The port of the node targets in /sd", [&config](const std::string& text) {
                  if (absl::SimpleAtoi(text, &config.node_port) && config.node_port > 0 &&
                      config.node_port <= 65535) {
                    return absl::OkStatus();
                  }
                  return absl::InvalidArgumentError("must be from 1 to 65535");
                });
  AddTextFlag(command, "--prometheus.url", "URL", config.prometheus.url,
              "The Prometheus server with the node role's series, which are used to find idle jobs "
              "and measure what jobs use");
  AddTextFlag(command, "--prometheus.login-file", "FILE", config.prometheus.login_file,
              "A file that contains USER:PASSWORD");
  // The packages' unit and the chart give these, and a site's own flags come after theirs.
  for (const char* name : {"--prometheus.url", "--prometheus.login-file"})
    command.get_option(name)->take_last();
  AddTextFlag(command, "--ganglia.address", "HOST:PORT", config.ganglia_address,
              "The XML port of a gmond or gmetad to read host figures from");
  AddTextFlag(command, "--ganglia.cluster", "NAME", config.ganglia_cluster,
              "Which cluster of a gmetad's grid to read");
  AddCountFlag(command, "--metrics.max-jobs", config.metrics.max_jobs,
               "Series limit: the maximum number of jobs with series of their own");
  AddCountFlag(command, "--metrics.max-owners", config.metrics.max_owners,
               "Series limit: the maximum number of owners. The smallest are summed as (other)");
  AddTextFlag(command, "--record", "DIR", config.record_directory,
              "Save the scheduler's latest replies, unedited. They name users, jobs and hosts, and "
              "on some schedulers hold jobs' commands and environments");
  AddTextFlag(command, "--replay", "DIR", config.replay_directory,
              "Read the scheduler's replies from a recording, and run no commands");
  for (const std::string_view source : kSourceNames) {
    AddCollectorFlags(command, source, config.poll);
  }
}

}  // namespace batchsight
