#pragma once

#include <gmock/gmock.h>

#include <map>
#include <string>
#include <vector>

#include "exporter/ledger/ledger.h"
#include "exporter/tracking/job_history_store.h"
#include "exporter/tracking/summary_store.h"
#include "tests/support/moving_clock.h"

namespace batchsight::testing {

// A node with four CPUs. Its counters are those of a node role.
struct MeteredMachine {
  void RestartNodeRole() {
    joules = seconds = 0;
    for (auto& [card, counter] : card_joules) counter = 0;
  }

  Meter meter = Meter::kAcpi;
  double watts = 100;
  std::map<std::string, double> card_watts;
  std::vector<GpuEvidence> gpus;
  bool reports = true;
  double busy_cpus = 0;  // In all, by the node's own CPU time.

  double joules = 0;
  double seconds = 0;
  double cpu_seconds = 0;
  std::map<std::string, double> card_joules;
};

// A tracker and its ledger. The nodes are read, and the jobs listed, every minute.
class EnergyRig {
 public:
  EnergyRig() { Restart(); }

  double Now() const { return UnixSeconds(clock_); }

  // Nothing is saved first, as after a crash.
  void Restart() {
    tracker_.emplace();
    EXPECT_TRUE(ledger_
                    .Transact([&](Transaction& transaction) {
                      tracker_->Restore(JobHistoryStore::Load(transaction.database));
                    })
                    .ok());
  }

  void Start(const std::string& id, const std::vector<std::string>& nodes, double cpus, double busy,
             double gpus = 0) {
    jobs[id] = {.id = id,
                .owner = Owner{.queue = "batch", .user = id},
                .state = JobState::kRunning,
                .resources = {cpus, gpus, {}, nodes.size()},
                .nodes = nodes,
                .submit_time = Now(),
                .start_time = Now()};
    busy_cpus_[id] = busy;
  }

  void Pass(int minutes) {
    for (int minute = 0; minute < minutes; ++minute) {
      clock_.Advance(60);
      for (auto& [name, machine] : machines) {
        machine.joules += 60 * machine.watts;
        machine.seconds += 60;
        machine.cpu_seconds += 60 * machine.busy_cpus;
        for (const auto& [card, watts] : machine.card_watts)
          machine.card_joules[card] += 60 * watts;
      }
      if (!is_away) Poll();
    }
  }

  // Of one user, or over all series of the kind.
  double Shown(std::string_view kind, std::string_view user = "", size_t field = 0) const {
    double sum = 0;
    for (const CounterRow& row : counters) {
      if (row.kind == kind && (user.empty() || row.owner->user == user))
        sum += row.values.at(field).value_or(0);
    }
    return sum;
  }

  std::optional<JobSummary> SummaryOf(const std::string& id) const {
    return tracker_->SummaryOf(id);
  }

  std::map<std::string, MeteredMachine> machines = {{"n1", {}}};
  std::map<std::string, Job> jobs;
  EnergyOptions options;
  bool is_away = false;
  bool has_node_role = true;
  bool lists_watts = false;
  std::vector<CounterRow> counters;
  std::map<std::string, MeasuredUse> ended;

 private:
  NodeEvidence Read(const std::string& name, const MeteredMachine& machine) {
    NodeEvidence node{.name = name,
                      .jobs_read_at = Now(),
                      .user_cpu_seconds = machine.cpu_seconds,
                      .gpus = machine.gpus};
    for (const auto& [id, job] : jobs) {
      if (std::ranges::count(job.nodes, name) > 0)
        node.jobs.push_back({job.id, busy_cpus_[id] * (Now() - *job.start_time)});
    }
    EnergyEvidence& energy = node.energy.emplace();
    if (machine.meter != Meter::kGpu) {
      energy.read_at = Now();
      energy.meters.at(static_cast<size_t>(machine.meter)) = {machine.joules, machine.seconds};
    }
    for (const auto& [card, joules] : machine.card_joules)
      energy.card_joules.emplace_back(card, joules);
    return node;
  }

  void Poll() {
    EvidenceReading reading{Now() - 60, Now()};
    std::vector<Node> nodes;
    for (const auto& [name, machine] : machines) {
      if (machine.reports) reading.nodes.push_back(Read(name, machine));
      nodes.push_back({.name = name,
                       .state = NodeState::kUp,
                       .cpus = 4,
                       .power_watts = lists_watts ? machine.watts : Amount()});
    }
    if (has_node_role)
      tracker_->NotePeriods({std::make_shared<const EvidencePeriod>(std::move(reading))});
    tracker_->NoteNodes(nodes, Now());
    std::vector<Job> listed;
    for (const auto& [id, job] : jobs)
      listed.emplace_back(job).run_seconds = Now() - *job.start_time;
    tracker_->NoteJobs(std::move(listed), Now(), rules_, {}, options);
    const TrackerChanges changes = tracker_->TakeChanges(JobTracker::Listed::kChanged);
    EXPECT_TRUE(ledger_
                    .Transact([&](Transaction& transaction) {
                      store_.Store(transaction, changes, rules_.history);
                      for (const StoredSummary& stored : changes.summaries) {
                        StoreSummary(transaction.database, stored);
                        if (stored.summary.end_time)
                          ended[stored.summary.id.str()] = stored.summary.use;
                      }
                    })
                    .ok());
    tracker_->NoteStored(changes);
    counters = *ledger_.CommittedCounters();
  }

  MovingClock clock_{1'790'000'000};
  Ledger ledger_{{.hold_seconds = 0}, clock_};
  ExceptionRules rules_;
  std::optional<JobTracker> tracker_;
  JobHistoryStore store_;
  std::map<std::string, double> busy_cpus_;  // On each of the job's nodes.
};

}  // namespace batchsight::testing
