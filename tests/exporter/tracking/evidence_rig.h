#pragma once

#include <gmock/gmock.h>

#include <map>
#include <memory>
#include <string>

#include "exporter/ledger/ledger.h"
#include "exporter/tracking/job_history_store.h"
#include "exporter/tracking/job_tracker.h"
#include "exporter/tracking/summary_store.h"
#include "tests/support/moving_clock.h"

namespace batchsight::testing {

inline constexpr double kStarted = 1'790'000'000;

// What a node does in each minute.
struct Machine {
  bool reports = true;
  bool has_cgroup = true;
  bool has_own_counter = true;
  double job_cpus = 0;
  double outside_cpus = 0;
  double neighbour_cpus = 0;  // Those of job 2.
  double memory_bytes = kMebibyte;
  Amount kernel_peak_bytes;
  std::vector<GpuEvidence> gpus;

  double job_seconds = 0;
  double neighbour_seconds = 0;
  double user_seconds = 0;
};

inline GpuEvidence Card(const char* number, double busy, std::vector<ShortText> jobs = {}) {
  return {number, "", busy, busy, busy * kGibibyte, std::move(jobs)};
}

// One job with 4 CPUs on each node. It is listed, and its nodes are read, every minute.
class EvidenceTest : public ::testing::Test {
 public:
  EvidenceTest() {
    Restart();
    RunOn(1);
  }

  double Now() const { return UnixSeconds(clock_); }

  void Restart() {
    tracker_.emplace();
    ASSERT_TRUE(ledger_
                    .Transact([&](Transaction& transaction) {
                      tracker_->Restore(JobHistoryStore::Load(transaction.database));
                    })
                    .ok());
  }

  void RunOn(int nodes) {
    job_.nodes.clear();
    for (int i = 1; i <= nodes; ++i) {
      job_.nodes.push_back("n" + std::to_string(i));
      machines_[job_.nodes.back()];
    }
    job_.resources.cpus = 4 * nodes;
    job_.resources.nodes = nodes;
  }

  SharedPeriod Read() {
    EvidenceReading reading{Now() - 60, Now()};
    for (const auto& [name, machine] : machines_) {
      if (!machine.reports) continue;
      NodeEvidence& node = reading.nodes.emplace_back(
          NodeEvidence{name,
                       Now(),
                       machine.gpus.empty() ? Instant() : Now(),
                       machine.has_own_counter ? machine.user_seconds : Amount(),
                       {},
                       machine.gpus});
      if (!machine.has_cgroup) continue;
      node.jobs = {{"1", machine.job_seconds, 4 * kGibibyte, machine.memory_bytes, 0,
                    machine.kernel_peak_bytes},
                   {"2", machine.neighbour_seconds}};
    }
    return std::make_shared<const EvidencePeriod>(std::move(reading));
  }

  void Pass(int minutes) {
    for (int minute = 0; minute < minutes; ++minute) {
      clock_.Advance(60);
      for (auto& [name, machine] : machines_) {
        machine.job_seconds += 60 * machine.job_cpus;
        machine.neighbour_seconds += 60 * machine.neighbour_cpus;
        machine.user_seconds +=
            60 * (machine.job_cpus + machine.outside_cpus + machine.neighbour_cpus);
      }
      if (is_listed_by_first_node_) job_.usage.cpu_seconds = first().job_seconds;
      job_.run_seconds = Now() - kStarted;
      if (is_away_) continue;
      if (has_prometheus_) tracker_->NotePeriods({Read()});
      tracker_->NoteNodes(listed_nodes_, Now());
      std::vector<Job> jobs = waiting_;
      jobs.insert(jobs.begin(), job_);
      listing_ = tracker_->NoteJobs(std::move(jobs), Now(), rules_);
      const TrackerChanges changes = tracker_->TakeChanges(JobTracker::Listed::kChanged);
      ASSERT_TRUE(ledger_
                      .Transact([&](Transaction& each) {
                        store_.Store(each, changes, rules_.history);
                        for (const StoredSummary& summary : changes.summaries)
                          StoreSummary(each.database, summary);
                      })
                      .ok());
      tracker_->NoteStored(changes);
      if (sample_) {
        sample_->raw_id = "1";
        if (!tracker_->TakeJobsToMeasure(1).empty()) tracker_->NoteSamples({*sample_}, Now());
      }
    }
  }

  std::vector<std::string_view> Verdicts() const {
    return ExceptionsOf(listing_.jobs.at(0), rules_);
  }
  double IdleGpus() const { return listing_.gpus.contains("1") ? listing_.gpus.at("1").idle : 0; }
  JobSummary Summary() const { return tracker_->SummaryOf("1").value(); }
  Machine& first() { return machines_["n1"]; }

  // Passes the minutes one by one, and expects the same verdicts after each.
  void ExpectThroughout(int minutes, const std::vector<std::string_view>& verdicts) {
    for (int minute = 0; minute < minutes; ++minute) {
      Pass(1);
      ASSERT_EQ(Verdicts(), verdicts) << "after " << minute + 1 << " minutes";
    }
  }

  MovingClock clock_{kStarted};
  Ledger ledger_{{}, clock_};
  ExceptionRules rules_;
  std::optional<JobTracker> tracker_;
  JobHistoryStore store_;
  JobListing listing_;
  std::map<std::string, Machine> machines_;
  std::vector<Node> listed_nodes_;
  std::vector<Job> waiting_;
  std::optional<UsageSample> sample_;
  bool has_prometheus_ = true;
  bool is_away_ = false;
  bool is_listed_by_first_node_ = false;
  Job job_{.id = "1",
           .owner = Owner{.queue = "batch", .user = "alice"},
           .state = JobState::kRunning,
           .resources = {.memory_bytes = 4 * kGibibyte},
           .submit_time = kStarted,
           .start_time = kStarted};
};

}  // namespace batchsight::testing
