#include "exporter/cluster/cluster.h"

#include <algorithm>

#include "exporter/cluster/schedulers.h"
#include "exporter/exposition/family_page.h"
#include "exporter/exposition/text_page.h"
#include "exporter/metrics/catalog.h"
#include "exporter/snapshot/process_usage.h"
#include "fmt/format.h"
#include "scrapers/ganglia/gmond_xml.h"
#include "scrapers/quota/disk_source.h"
#include "scrapers/slurm_rest/scheduler.h"
#include "scrapers/text/status_macros.h"
#include "scrapers/text/strings.h"

namespace batchsight {
namespace {

// Null if the scheduler is to be read through its commands.
absl::StatusOr<std::unique_ptr<CurlClient>> OpenSlurmRest(const Config& config) {
  const SchedulerSettings::SlurmRest& rest = config.schedulers.slurm_rest;
  if (rest.url.empty()) {
    if ((rest.token_file + rest.user + rest.ca_file + rest.api_version).empty()) return nullptr;
    return absl::InvalidArgumentError("the --slurm.rest flags need --slurm.rest.url");
  }
  if (!config.scheduler.empty() && config.scheduler != "slurm") {
    return absl::InvalidArgumentError("--slurm.rest.url excludes --scheduler=" + config.scheduler);
  }
  ASSIGN_OR_RETURN(HttpServer server, slurm_rest::ServerFor(rest));
  return CurlClient::Create(std::move(server), {std::chrono::duration<double>(config.poll.timeout),
                                                config.poll.max_reply_bytes});
}

// Null if the nodes' evidence is not to be read.
absl::StatusOr<std::unique_ptr<CurlClient>> OpenPrometheus(const Config& config) {
  if (config.prometheus.url.empty() || config.poll.disabled.contains("prometheus")) return nullptr;
  ASSIGN_OR_RETURN(HttpServer server, config.prometheus.Server());
  absl::StatusOr<std::unique_ptr<CurlClient>> client = CurlClient::Create(
      std::move(server),
      {std::chrono::duration<double>(config.poll.timeout), config.poll.max_reply_bytes});
  if (client.ok()) return client;
  return absl::InvalidArgumentError(
      fmt::format("--prometheus.url: {}", MessageOf(client.status())));
}

absl::StatusOr<Source> GangliaSource(const Config& config, const TcpReader& tcp) {
  const std::optional<TcpAddress> address = ParseTcpAddress(config.ganglia_address);
  if (!address) {
    return absl::InvalidArgumentError(
        "--ganglia.address must be HOST:PORT; gmond's port is usually 8649 and gmetad's 8651");
  }
  return MakeSource("ganglia", 1,
                    [&config, &tcp, address]() -> absl::StatusOr<Parsed<GangliaHost>> {
                      ASSIGN_OR_RETURN(std::string xml, tcp.ReadToEnd(*address));
                      return ganglia::ParseGmondXml(std::move(xml), config.ganglia_cluster);
                    });
}

// In `serve`, a source that is slow to answer must not keep the jobs off the page.
double SecondsToAwait(const std::string& source, const Config& config, Purpose purpose) {
  constexpr double kInServe = 5;
  constexpr double kRequestsInAPoll = 5;
  if (config.poll.disabled.contains(source)) return 0;
  return purpose == Purpose::kServe ? kInServe : kRequestsInAPoll * config.poll.timeout;
}

// A disk can answer while the scheduler has yet to tell its name.
Snapshot ShownPart(const Snapshot& snapshot, const Health& health) {
  return health.cluster.empty() ? Snapshot() : snapshot;
}

}  // namespace

Cluster::Cluster(const Config& config, Purpose purpose)
    : config_(config),
      purpose_(purpose),
      options_(config),
      runner_({std::chrono::duration<double>(config.poll.timeout), config.poll.max_reply_bytes}),
      tcp_(std::chrono::duration<double>(config.poll.timeout), config.poll.max_reply_bytes) {}

absl::StatusOr<std::unique_ptr<Cluster>> Cluster::Open(const Config& config, Purpose purpose,
                                                       const Clock* simulated) {
  std::unique_ptr<Cluster> cluster(new Cluster(config, purpose));
  RETURN_IF_ERROR(cluster->Connect(simulated));
  RETURN_IF_ERROR(cluster->StartMonitor(simulated));
  return cluster;
}

absl::Status Cluster::Connect(const Clock* simulated) {
  ASSIGN_OR_RETURN(http_, OpenSlurmRest(config_));
  ASSIGN_OR_RETURN(prometheus_, OpenPrometheus(config_));
  RecordingHeader chosen{http_ ? "slurm" : config_.scheduler, config_.cluster, http_ != nullptr};
  if (!config_.replay_directory.empty()) {
    if (!config_.record_directory.empty())
      return absl::InvalidArgumentError("--record excludes --replay");
    ASSIGN_OR_RETURN(replayer_, Replayer::Open(config_.replay_directory));
    const RecordingHeader& recorded = replayer_->header();
    if (!chosen.scheduler.empty() && chosen.scheduler != recorded.scheduler) {
      return absl::InvalidArgumentError(
          fmt::format("the recording is of {}, not of {}", recorded.scheduler, chosen.scheduler));
    }
    chosen = {recorded.scheduler, chosen.cluster.empty() ? recorded.cluster : chosen.cluster};
  }
  ASSIGN_OR_RETURN(kind_, ChooseScheduler(chosen.scheduler, environment_));
  chosen.scheduler = kind_->name;

  if (replayer_) {
    io_.emplace(SchedulerIo{*replayer_, *replayer_, *replayer_});
    if (replayer_->header().over_http) io_->http = replayer_.get();
  } else if (!config_.record_directory.empty()) {
    ASSIGN_OR_RETURN(recorder_, Recorder::Create(config_.record_directory, chosen, runner_,
                                                 environment_, clock_, http_.get()));
    io_.emplace(SchedulerIo{*recorder_, *recorder_, clock_});
    if (http_) io_->http = recorder_.get();
  } else {
    io_.emplace(SchedulerIo{runner_, environment_, simulated != nullptr ? *simulated : clock_});
    io_->http = http_.get();
  }
  io_->settings = config_.schedulers;
  scheduler_ = kind_->create(*io_);
  pipeline_.emplace(
      Pipeline::Setup{config_, options_, purpose_, *kind_, *scheduler_, io_->clock, chosen.cluster,
                      SecondsToAwait("nodes", config_, purpose_), prometheus_.get(),
                      prometheus_ ? SecondsToAwait("prometheus", config_, purpose_) : 0});
  return absl::OkStatus();
}

absl::Status Cluster::StartMonitor(const Clock* simulated) {
  std::vector<Source> others;
  others.reserve(config_.filesystems.size() + 1);
  for (const quota::FilesystemSettings& filesystem : config_.filesystems) {
    others.push_back(quota::DiskSource(filesystem, io_->commands, io_->environment));
  }
  if (!config_.ganglia_address.empty()) {
    if (replayer_) return absl::InvalidArgumentError("--replay excludes --ganglia.address");
    ASSIGN_OR_RETURN(Source ganglia, GangliaSource(config_, tcp_));
    others.push_back(std::move(ganglia));
  } else if (!config_.ganglia_cluster.empty()) {
    return absl::InvalidArgumentError("--ganglia.cluster needs --ganglia.address");
  }
  monitor_.emplace(pipeline_->Sources(std::move(others)), config_.poll, io_->clock, [simulated] {
    return SteadySeconds() + (simulated != nullptr ? UnixSeconds(*simulated) : 0);
  });
  monitor_->Reconfigure(options()->labels.HidesNames());
  return absl::OkStatus();
}

void Cluster::Reload() {
  options_.Reload();
  monitor_->Reconfigure(options()->labels.HidesNames());
}

SourceMonitor::State Cluster::Current() {
  SourceMonitor::State state = monitor_->Current();
  pipeline_->AddCommitted(state.snapshot);
  return state;
}

Health Cluster::HealthOf(const SourceMonitor::State& state) const {
  return {BATCHSIGHT_VERSION,
          std::string(kind_->name),
          pipeline_->name().Get(),
          state.health,
          ReadProcessUsage(),
          options_.last_reload_successful(),
          LedgerNotices(config_, purpose_),
          config_.external_url,
          config_.grafana_url};
}

void Cluster::Render(SourceMonitor::State state, const TextSink& sink) {
  pipeline_->AddCommitted(state.snapshot);
  const Health health = HealthOf(state);
  const std::shared_ptr<const MetricsOptions> metrics = options();
  TextPage page(metrics->labels, {{"cluster", health.cluster}}, sink, &library_writer_);
  WriteClusterPage(ShownPart(state.snapshot, health), health, *metrics, page);
  page.Finish();
}

void Cluster::RenderRestricted(const SourceMonitor::State& state, const TextSink& sink) const {
  const Health health = HealthOf(state);
  const MetricsOptions metrics = RestrictedOptions(*options());
  TextPage page(metrics.labels, {{"cluster", health.cluster}}, sink);
  WriteRestrictedPage(ShownPart(state.snapshot, health), health, metrics, page);
  page.Finish();
}

std::vector<prometheus::MetricFamily> Cluster::Collect(SourceMonitor::State state) const {
  pipeline_->AddCommitted(state.snapshot);
  const Health health = HealthOf(state);
  const std::shared_ptr<const MetricsOptions> metrics = options();
  FamilyPage page(metrics->labels, {{"cluster", health.cluster}});
  WriteClusterPage(ShownPart(state.snapshot, health), health, *metrics, page);
  return std::move(page).Families();
}

}  // namespace batchsight
