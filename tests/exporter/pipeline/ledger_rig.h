#pragma once

#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <limits>
#include <optional>
#include <thread>
#include <vector>

#include "exporter/pipeline/pipeline.h"
#include "exporter/report/report.h"
#include "gtest/gtest.h"

namespace batchsight::testing {

inline constexpr double kRigStart = 1'790'000'000;

// The true time, and a wall clock that can be set wrong.
class SettableClock final : public Clock {
 public:
  absl::Time Now() const override { return absl::UnixEpoch() + absl::Seconds(time + error); }
  absl::TimeZone Zone() const override { return absl::UTCTimeZone(); }
  double Steady() const override { return time; }

  std::atomic<double> time = kRigStart;
  std::atomic<double> error = 0;
};

// A scheduler with a make-believe slurmdbd or, if `files` is set, with those.
struct MadeUpScheduler final : Scheduler {
  std::vector<Source> Sources() override {
    std::vector<Source> sources = {
        MakeSource("jobs", 1, [this] { return absl::StatusOr<Parsed<Job>>(Parsed<Job>{jobs}); })};
    if (nodes.empty()) return sources;
    sources.push_back(MakeSource(
        "nodes", 1, [this] { return absl::StatusOr<Parsed<Node>>(Parsed<Node>{nodes}); }));
    return sources;
  }
  absl::StatusOr<std::string> ClusterName() override { return "lab"; }
  absl::Status CheckPublic() override { return absl::OkStatus(); }
  std::vector<Finding> Check() override { return {}; }
  Accounting FindAccounting() override {
    if (files) return *files;
    return AccountingQuery{[this](absl::Time from, absl::Time to) { return Ask(from, to, true); },
                           [this](absl::Time from, absl::Time to) { return Ask(from, to, false); }};
  }

  absl::StatusOr<Parsed<FinishedJob>> Ask(absl::Time first, absl::Time last, bool with_steps) {
    ++queries;
    if (!failure.ok()) return failure;
    const auto from = static_cast<double>(absl::ToUnixSeconds(first));
    const auto to = static_cast<double>(absl::ToUnixSeconds(last));
    if (to - from > widest_span) return absl::UnavailableError("Too wide of a date range in query");
    Parsed<FinishedJob> reply;
    for (const FinishedJob& job : database) {
      if (job.end_time < from || job.end_time > to) continue;
      FinishedJob& row = reply.records.emplace_back(job);
      if (with_steps) continue;
      row.cpu_seconds = row.peak_memory_bytes = std::nullopt;
      row.is_provisional = false;
    }
    if (reply.records.size() > std::min(most_rows, with_steps ? most_rows_with_steps : most_rows))
      return absl::DeadlineExceededError("timed out");
    (with_steps ? rows_read : rows_listed) += reply.records.size();
    return reply;
  }

  std::vector<Job> jobs;
  std::vector<Node> nodes;
  std::vector<FinishedJob> database;
  std::optional<AccountingFiles> files;
  absl::Status failure;
  double widest_span = std::numeric_limits<double>::max();
  size_t most_rows = std::numeric_limits<size_t>::max();
  size_t most_rows_with_steps = std::numeric_limits<size_t>::max();
  size_t queries = 0;
  size_t rows_read = 0;
  size_t rows_listed = 0;
};

// A pipeline with a ledger that outlasts it, in memory where the system offers that.
class LedgerRig {
 public:
  LedgerRig() {
    const std::filesystem::path top =
        std::filesystem::exists("/dev/shm") ? "/dev/shm" : std::filesystem::temp_directory_path();
    std::string name = top / "batchsight-ledger-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) std::abort();
    directory = name;
    config.accounting.storage_path = directory / "ledger";
    config.accounting.history = 2 * kDay;
    config.accounting.new_series_hold = 0;
  }
  LedgerRig(const LedgerRig&) = delete;
  LedgerRig& operator=(const LedgerRig&) = delete;
  ~LedgerRig() {
    pipeline.reset();
    std::filesystem::remove_all(directory);
  }

  void Restart(Purpose purpose = Purpose::kServe) {
    pipeline.reset();
    options.emplace(config);
    pipeline.emplace(Pipeline::Setup{config, *options, purpose, kind, scheduler, clock,
                                     config.cluster, 0, prometheus});
  }

  absl::StatusOr<PollResult> Poll(std::string_view source = "accounting") {
    if (!pipeline) Restart();
    const std::vector<PolledSource> sources = pipeline->Sources();
    return std::ranges::find(sources, source, &PolledSource::name)->poll();
  }

  void List(std::vector<Job> jobs) {
    scheduler.jobs = std::move(jobs);
    EXPECT_TRUE(Poll("jobs").ok());
    while (!pipeline->WaitForLedger()) std::this_thread::sleep_for(std::chrono::microseconds(50));
  }

  // Lets time pass, and polls the accounting at each `interval`.
  void PollFor(double seconds, double interval = 600) {
    for (const double end = clock.time + seconds; clock.time < end;) {
      clock.time += interval;
      Poll().IgnoreError();
    }
  }

  std::vector<CounterRow> Counters() const {
    Snapshot snapshot;
    pipeline->AddCommitted(snapshot);
    return snapshot.counters ? *snapshot.counters : std::vector<CounterRow>();
  }

  // Over all series of the kind.
  double Shown(std::string_view counters, size_t field = 0) const {
    double sum = 0;
    for (const CounterRow& row : Counters()) {
      if (row.kind == counters && field < row.values.size()) sum += row.values[field].value_or(0);
    }
    return sum;
  }

  void Read(const ReadWork& work) {
    const absl::Status status = LedgerReader(config.accounting.storage_path, "", clock).Read(work);
    EXPECT_TRUE(status.ok()) << status;
  }

  Report ReportOf(Instant from = {}, Instant to = {}, const GivenTerms& given = {}) {
    Report report;
    Read([&](const ReadTransaction& each) {
      report = MakeReport(each, {.by = {"user"}, .from = from, .to = to},
                          TermsOf(each.database, given), [](double) {});
    });
    return report;
  }

  std::filesystem::path directory;
  SettableClock clock;
  MadeUpScheduler scheduler;
  Config config;
  HttpClient* prometheus = nullptr;
  SchedulerKind kind{.name = "slurm"};
  std::optional<LiveOptions> options;
  std::optional<Pipeline> pipeline;
};

}  // namespace batchsight::testing
