#include "exporter/app/node_watch.h"

#include <mutex>
#include <utility>

#include "exporter/autoscaling/node_tracker.h"
#include "exporter/polling/hooks.h"
#include "scrapers/autoscaler/conventions.h"
#include "scrapers/autoscaler/event_files.h"
#include "scrapers/text/strings.h"
#include "spdlog/spdlog.h"

namespace batchsight {
namespace {

double NodeInterval(const PollOptions& poll) {
  const auto own = poll.source_intervals.find("nodes");
  return own != poll.source_intervals.end() ? own->second : poll.interval;
}

}  // namespace

class NodeWatch::State {
 public:
  State(bool switches_nodes, double interval, Ledger& ledger, const LiveOptions& options,
        const Clock& clock)
      : ledger_(ledger),
        options_(options),
        clock_(clock),
        tracker_(switches_nodes, interval, Now()) {}

  std::shared_ptr<const AutoscalerOptions> Options() const {
    const std::shared_ptr<const MetricsOptions> all = options_.Get();
    return {all, &all->autoscaler};
  }

  void NoteJobs(const std::vector<Job>& jobs) { tracker_.NoteJobs(jobs, Now()); }

  void NoteNodes(const absl::StatusOr<Reading>& reading) {
    if (!reading.ok()) return tracker_.NoteFailedPoll();
    // A node whose record could not be read has not left.
    if (reading->skipped > 0) tracker_.NoteFailedPoll();
    const std::shared_ptr<const AutoscalerOptions> options = Options();
    const auto& nodes = std::any_cast<const std::vector<Node>&>(reading->records);

    // Reading the files now puts what they say in order with the listing.
    const std::lock_guard files_lock(files_mutex_);
    files_.Read(options->event_files, Now(), unread_).IgnoreError();  // PollFiles reports it.
    AutoscalerReport report;
    const absl::Status status = ledger_.Transact([&](Transaction& transaction) {
      report = tracker_.NoteNodes(transaction, nodes, unread_.records, *options);
    });
    if (status.ok()) unread_.records.clear();
    if (!std::exchange(ledger_has_failed_, !status.ok()) && !status.ok())
      spdlog::warn("cloud nodes are not being followed: {}", MessageOf(status));

    auto published = std::make_shared<const Reading>(Reading{std::vector{std::move(report)}});
    const std::lock_guard lock(report_mutex_);
    report_ = status.ok() ? std::move(published) : nullptr;
  }

  absl::StatusOr<Reading> PollFiles() {
    const std::lock_guard lock(files_mutex_);
    const absl::Status status = files_.Read(Options()->event_files, Now(), unread_);
    if (!status.ok()) {
      return absl::AbortedError(
          fmt::format("{}; see autoscaler.event_files, and this user's rights", MessageOf(status)));
    }
    return Reading{std::vector<ReportedEvent>(), std::exchange(unread_.skipped, 0),
                   std::exchange(unread_.warning, "")};
  }

  std::shared_ptr<const Reading> Report() const {
    const std::lock_guard lock(report_mutex_);
    return report_;
  }

 private:
  double Now() const { return absl::ToDoubleSeconds(clock_.Now() - absl::UnixEpoch()); }

  Ledger& ledger_;
  const LiveOptions& options_;
  const Clock& clock_;
  NodeTracker tracker_;
  bool ledger_has_failed_ = false;  // Only the thread that polls nodes touches it.
  std::mutex files_mutex_;
  autoscaler::EventFiles files_;  // Guarded by `files_mutex_`.
  Parsed<ReportedEvent> unread_;  // Guarded by `files_mutex_`.
  mutable std::mutex report_mutex_;
  std::shared_ptr<const Reading> report_;  // Guarded by `report_mutex_`.
};

NodeWatch::NodeWatch(const Config& config, std::string_view scheduler, Ledger& ledger,
                     const LiveOptions& options, const Clock& clock)
    : config_(config),
      state_(std::make_unique<State>(autoscaler::SwitchesNodes(scheduler),
                                     NodeInterval(config.poll), ledger, options, clock)) {}

NodeWatch::~NodeWatch() = default;

void NodeWatch::Watch(std::vector<Source>& sources) {
  if (config_.poll.disabled.contains("autoscaler")) return;
  State* state = state_.get();
  AfterEachPoll<Job>(sources, [state](const std::vector<Job>& jobs) { state->NoteJobs(jobs); });
  for (Source& source : sources) {
    if (source.name != "nodes") continue;
    source.poll = [state, poll = std::move(source.poll)] {
      absl::StatusOr<Reading> reading = poll();
      state->NoteNodes(reading);
      return reading;
    };
  }
  if (!state->Options()->event_files.empty())
    sources.push_back({"autoscaler", 1, [state] { return state->PollFiles(); }});
}

std::shared_ptr<const Reading> NodeWatch::Report() const { return state_->Report(); }

}  // namespace batchsight
