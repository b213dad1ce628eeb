#pragma once

#include <cstdint>
#include <functional>

#include "tests/sim/layout.h"

namespace batchsight::sim {

enum class Outcome : uint8_t {
  kCompleted,
  kFailed,
  kCancelled,
  kTimeout,
  kOutOfMemory,
  kNodeFailure,
};

// A job's whole life, whatever the time now: submit <= eligible <= start <= end.
struct Job {
  int64_t id = 0;
  int64_t array_id = 0;  // The id of its array's last task; 0 outside an array.
  int task = 0;
  int tasks = 1;  // More than 1 only for the waiting remainder of an array.
  const Work* work = nullptr;
  int user = 0;
  int first_machine = 0;
  int machines = 1;
  int first_gpu = 0;
  Seconds submit = 0;
  Seconds eligible = 0;
  Seconds start = 0;
  Seconds end = 0;
  Seconds limit = 0;
  Reason deferral = Reason::kDependency;  // Why it waits until `eligible`.
  Reason reason = Reason::kPriority;      // Why it waits after that.
  Outcome outcome = Outcome::kCompleted;
  int priority = 0;
  double cpu_efficiency = 0;

  bool Waits(Seconds now) const { return now < start; }
  bool Runs(Seconds now) const { return start <= now && now < end; }
  bool Started(Seconds now) const { return start <= now && !work->never_starts; }
  Reason ReasonAt(Seconds now) const;
  // CPU time until `now`, on all its machines.
  double CpuSeconds(Seconds now) const;
  int64_t PeakMemoryBytes() const;
  // It rises to the peak in the first half of the run.
  int64_t MemoryBytes(Seconds now) const;
  int cpus() const { return work->cpus * machines; }
  const Account& account() const { return kAccounts[user / kUsersPerAccount]; }
};

// Visits each job that was submitted by `to` and had not ended before `from`.
void ForEachJob(const Layout& layout, Seconds from, Seconds to,
                const std::function<void(const Job&)>& visit);

// The job at `place` in an endless backlog that a limit keeps from starting.
Job BacklogJob(const Layout& layout, int64_t place, Seconds now);

// 0 at 03:00 UTC, rising to 1 at 15:00.
double Busyness(Seconds time);

}  // namespace batchsight::sim
