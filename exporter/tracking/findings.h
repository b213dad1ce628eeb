#pragma once

#include "exporter/tracking/exceptions.h"

// What each kind of evidence shows of a running job, and the verdicts that follow.
namespace batchsight {

// CPU used over allocated, in the last idle window.
struct CpuFinding {
  Amount exact;
  Amount at_most;
  Amount at_least;
  Amount efficiency;     // The upper bound by which efficiency is judged.
  bool is_sure = false;  // No work on any of its nodes can have been missed.
};

struct GpuFinding {
  double held = 0;
  double idle = 0;          // Those that are known to have been unused for the GPUs' window.
  bool are_unused = false;  // All of them, for the CPUs' window.
};

struct Findings {
  CpuFinding nodes;
  CpuFinding scheduler;
  GpuFinding gpus;
  Amount memory_ratio;  // Used over allowed, on its fullest node if that is known.
};

// CPU used over allocated is at least this.
Amount LeastUse(const Findings& findings);

// The one place that judges use. It adds to the job's exceptions, and takes away a verdict of the
// scheduler's own that the findings refute.
void JudgeUse(const Findings& findings, const Thresholds& thresholds, Job& job);

}  // namespace batchsight
