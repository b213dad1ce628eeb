#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>

#include "exporter/app/books.h"
#include "exporter/app/job_watch.h"
#include "exporter/app/node_watch.h"
#include "exporter/config/config.h"
#include "exporter/config/live_options.h"
#include "exporter/polling/cluster_name.h"
#include "exporter/polling/source_board.h"
#include "scrapers/io/curl_client.h"
#include "scrapers/io/local_site.h"
#include "scrapers/io/process_runner.h"
#include "scrapers/io/recording.h"
#include "scrapers/io/tcp_reader.h"

namespace batchsight {

// The scheduler, live or replayed, with the board of its sources. Thread-safe.
class Cluster {
 public:
  // Runs no command. NotFound means that no scheduler is configured. `config` outlives the cluster,
  // and so does `simulated`, which stands in for the system's clocks.
  static absl::StatusOr<std::unique_ptr<Cluster>> Open(const Config& config,
                                                       Purpose purpose = Purpose::kOnce,
                                                       const Clock* simulated = nullptr);

  const SchedulerKind& kind() const { return *kind_; }
  bool IsConfiguredHere() { return replayer_ || http_ || kind_->is_configured(site_); }
  Scheduler& scheduler() { return *scheduler_; }
  Books& books() { return *books_; }
  const JobTracker& job_tracker() const { return job_watch_->tracker(); }
  const NodeWatch& node_watch() const { return *node_watch_; }
  SourceBoard& board() { return *board_; }
  const Clock& clock() const { return io_->clock; }

  // Use these, and not the Config's, which a reload leaves as they were.
  std::shared_ptr<const MetricsOptions> options() const { return options_.Get(); }
  void Reload();

  // Asks the scheduler if need be.
  std::string SettledName() { return name_->Settled(); }
  Health HealthOf(const SourceBoard::State& state) const;
  // The text of /metrics.
  std::string Render(const SourceBoard::State& state) const;

  // Ends the requests in progress, and refuses later ones.
  void Cancel() {
    runner_.Cancel();
    if (http_) http_->Cancel();
    tcp_.Cancel();
    books_->importer().Cancel();
  }

 private:
  explicit Cluster(const Config& config);
  absl::Status Connect(Purpose purpose, const Clock* simulated);

  const Config& config_;
  LiveOptions options_;
  ProcessRunner runner_;
  std::unique_ptr<CurlClient> http_;
  TcpReader tcp_;
  LocalSite site_;
  SystemClock clock_;
  std::unique_ptr<Recorder> recorder_;
  std::unique_ptr<Replayer> replayer_;
  std::optional<SchedulerIo> io_;
  const SchedulerKind* kind_ = nullptr;
  std::unique_ptr<Scheduler> scheduler_;
  std::optional<ClusterName> name_;
  std::optional<Books> books_;
  std::optional<JobWatch> job_watch_;
  std::optional<NodeWatch> node_watch_;
  std::optional<SourceBoard> board_;
  mutable std::atomic<size_t> last_page_bytes_ = 0;
};

}  // namespace batchsight
