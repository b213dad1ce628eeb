#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "scrapers/model/job.h"

namespace batchsight {

enum class Outcome : uint8_t {
  kCompleted,
  kFailed,
  kCancelled,
  kTimeout,
  kOutOfMemory,
  kNodeFailure,
  kPreempted,
  kRequeued
};

inline constexpr std::array kOutcomes = {
    Outcome::kCompleted,   Outcome::kFailed,      Outcome::kCancelled, Outcome::kTimeout,
    Outcome::kOutOfMemory, Outcome::kNodeFailure, Outcome::kPreempted, Outcome::kRequeued};

// The label value.
std::string_view Name(Outcome outcome);

// What batchsight measured while a job ran, which the scheduler's record lacks.
struct MeasuredUse {
  bool operator==(const MeasuredUse&) const = default;

  // From the node role, on all of the job's nodes.
  Amount peak_memory_bytes;
  Amount node_peak_memory_bytes;  // On its fullest node.
  Amount oom_kills;
  Amount seconds_on_nodes;  // The part of the run that those cover.
  // CPU time that its nodes used outside all jobs' cgroups, as processes started over ssh do.
  Amount outside_cpu_seconds;

  Amount peak_cpus;  // The mean in the busiest period of its timeline.
  // What it held while its GPUs were being measured, and what it used of that.
  Amount gpu_seconds;
  Amount gpu_used_seconds;
  Amount gpus_used;  // Those that ever worked.

  Amount energy_joules;    // Its share of its nodes' meters.
  Amount metered_seconds;  // The part of the run that this covers, as a mean over its nodes.
  Amount meters;           // A bit for each Meter.
  // What it held and did not use, while waiting jobs could have used it.
  Amount blocking_cpu_seconds;
  Amount blocking_gpu_seconds;
};

// One attempt at a job or array task, from accounting. Ids wrap and jobs are rerun, so it takes
// `id`, the times, `part` and `attempt` to identify it. Ids and owners are spelt as in Job.
struct FinishedJob {
  std::string id;
  std::string raw_id;
  std::string array_id;
  // Set on a record that only adds CPU time and energy to an attempt that has a record of its own,
  // as a task of a parallel job does in Grid Engine. It may come first, and is never a job.
  std::string part;
  Amount attempt;               // Counts the job's runs, where the scheduler does.
  int64_t tasks = 1;            // More than 1 for array tasks cancelled together while they waited.
  bool is_provisional = false;  // The scheduler has not finished writing the record.

  std::string name;
  Owner owner;
  bool states_group = false;  // The record itself has the group's name, which is not looked up.
  Outcome outcome = Outcome::kFailed;
  std::string native_outcome;  // The scheduler's own word, free of ids.
  std::optional<int> exit_code;
  std::optional<int> signal;

  Resources resources;
  Amount cpu_seconds;
  Amount peak_memory_bytes;
  // The most that it can have needed, where that may be above `peak_memory_bytes`: the sum of the
  // peaks of steps that ran at once, or the peak of virtual memory if the request limits that.
  Amount memory_bound_bytes;
  std::string memory_resource;  // Grid Engine's name for what it asked for, such as h_vmem.
  // The peaks of the sums over its GPUs; 1 is one busy GPU. Unknown where the scheduler shows 0,
  // as it also does for a card that it cannot measure.
  Amount peak_gpus_busy;
  Amount peak_gpu_memory_bytes;
  Amount energy_joules;
  // That energy is of its whole nodes, as in Slurm, and other jobs may have run there too.
  bool shares_energy = false;
  Amount billing_rate;  // Service units an hour, where the scheduler weighs jobs itself.
  std::vector<std::string> nodes;

  Instant submit_time;
  Instant eligible_time;
  Instant start_time;  // Unknown if it never ran.
  double end_time = 0;
  Amount run_seconds;
  Amount time_limit_seconds;

  MeasuredUse measured;  // The ledger adds it.
};

}  // namespace batchsight
