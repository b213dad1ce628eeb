#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "scrapers/model/shared_owner.h"
#include "scrapers/model/short_text.h"
#include "scrapers/model/units.h"

namespace batchsight {

enum class JobState : uint8_t {
  kPending,  // Held and deferred jobs too.
  kStarting,
  kRunning,
  kSuspended,
  kCompleting,  // Also being deleted.
  kError,
  kUnknown,
  kFinished,
};

inline constexpr std::array kUnfinishedStates = {
    JobState::kPending,    JobState::kStarting, JobState::kRunning, JobState::kSuspended,
    JobState::kCompleting, JobState::kError,    JobState::kUnknown};

enum class ReasonClass : uint8_t {
  kResources,
  kPriority,
  kLimit,
  kLicense,
  kDependency,
  kHeld,
  kBeginTime,
  kReservation,
  kUnavailable,
  kOther,
};

inline constexpr std::array kReasonClasses = {ReasonClass::kResources,   ReasonClass::kPriority,
                                              ReasonClass::kLimit,       ReasonClass::kLicense,
                                              ReasonClass::kDependency,  ReasonClass::kHeld,
                                              ReasonClass::kBeginTime,   ReasonClass::kReservation,
                                              ReasonClass::kUnavailable, ReasonClass::kOther};

enum class Resource : uint8_t { kCpus, kGpus, kMemory, kNodes };

inline constexpr std::array kResourceKinds = {Resource::kCpus, Resource::kGpus, Resource::kMemory,
                                              Resource::kNodes};

// The label values.
std::string_view Name(Resource resource);
std::string_view Name(JobState state);
std::string_view Name(ReasonClass reason_class);

// What one task holds, or asks for while it waits, over all of its nodes.
struct Resources {
  // For a request that mentions `resource` in a form that the parser cannot read. The figure turns
  // unknown, the job is counted in a metric, and `check` names it. Call this after the figure is
  // set. A figure that the scheduler simply does not give is left unknown, and is not marked.
  void MarkUnreadable(Resource resource);
  bool IsUnreadable(Resource resource) const {
    return (unreadable >> static_cast<int>(resource) & 1) != 0;
  }

  Amount cpus;
  Amount gpus;
  Amount memory_bytes;
  Amount nodes;
  uint8_t unreadable = 0;  // A bit for each Resource.
};

// What has been measured of a job so far, over all of its nodes. The tracker adds to what the
// scheduler has listed.
struct JobUsage {
  Amount cpu_seconds;
  Amount memory_bytes;
  Amount peak_memory_bytes;
  Amount swap_bytes;
  Amount virtual_memory_bytes;

  // The tracker alone sets the rest.
  Amount recent_cpu_ratio;  // Used over allocated in the last idle window.
  // What it held while its use was being measured, and what it used of that, in seconds of each.
  Amount measured_cpu_seconds;
  Amount measured_cpu_used_seconds;
  Amount measured_gpu_seconds;
  Amount measured_gpu_used_seconds;
  // See MeasuredUse.
  Amount energy_joules;
  Amount metered_seconds;
  Amount blocking_cpu_seconds;
  Amount blocking_gpu_seconds;
};

// A job, an array task, a part of a heterogeneous job, or the waiting remainder of an array.
// Text is as the scheduler gave it, and may be invalid UTF-8.
struct Job {
  ShortText id;        // "123", "123_4", or "123_*" for a remainder; no server suffix.
  ShortText raw_id;    // What the nodes call it, where that differs from `id`.
  ShortText array_id;  // "123" for tasks and remainders.
  ShortText het_id;    // The leading part's id, for every part of a heterogeneous job.
  int het_offset = 0;
  int64_t tasks = 1;  // More than 1 only for a remainder.

  ShortText name;
  SharedOwner owner;
  JobState state = JobState::kUnknown;
  ShortText native_state;
  // For pending jobs: the scheduler's own reason, free of ids, numbers and host names.
  ShortText reason;
  ReasonClass reason_class = ReasonClass::kOther;
  ShortText dependency;  // What a pending job waits for, in the scheduler's notation.
  ShortText queues;  // If it waits in several: all of them, between commas. `owner` has the first.
  // The scheduler's own verdicts, as values of the `exception` label.
  std::vector<std::string> exceptions;

  Resources resources;
  JobUsage usage;
  std::vector<std::string> nodes;  // Each once. The pipeline respells them: see NodeNames.

  Instant submit_time;
  Instant eligible_time;  // When it could first start; may lie ahead.
  Instant start_time;     // Only once it has started.
  Instant expected_start_time;
  Instant end_time;    // Only once it has ended.
  Amount run_seconds;  // Without time suspended, where the scheduler tells them apart.
  Amount time_limit_seconds;
  Amount priority;
  Amount restarts;
  Amount billing_rate;  // Service units an hour, where the scheduler weighs jobs itself.
};

}  // namespace batchsight
