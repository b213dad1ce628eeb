#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "exporter/tracking/use_timeline.h"
#include "scrapers/model/finished_job.h"
#include "scrapers/model/node_evidence.h"

namespace batchsight {

// Who measured a figure. It is stored as a number.
enum class MeasuredBy : uint8_t { kNothing, kScheduler, kNodes };

// A node's name, and the number of a card on it. A MIG slice is "CARD/SLICE".
using GpuId = std::pair<ShortText, ShortText>;

struct GpuSummary {
  double seconds = 0;  // Those for which it was measured,
  double busy_seconds = 0;
  Amount peak_utilization;
  Amount peak_memory_bytes;
  double unused_seconds = 0;  // Since it last worked, of the time for which it was watched.
  UseTimeline utilization;    // Empty for a job with many GPUs.
};

// What one attempt of a job has used, from its start until its end or the latest measurement.
struct JobSummary {
  static constexpr size_t kMostGpuTimelines = 16;

  // Takes in the CPU time that it had used `seconds` after its start.
  void AddCpuTime(double seconds, double cpu_seconds);
  void AddEnergy(Meter meter, double joules, double seconds);
  // Adds to those that it has had.
  void NoteException(std::string_view exception);
  std::vector<std::string_view> Exceptions() const;
  bool HasAnything() const;
  // `use`, with the figures that follow from the rest, rounded as it is stored.
  MeasuredUse Measured() const;

  // All but `id`, `start_time`, `end_time` and `use`, which have columns of their own.
  std::string Encode() const;
  void Decode(std::string_view text);

  ShortText id;
  double start_time = 0;
  Instant end_time;  // When it was first seen to have ended.

  MeasuredUse use;
  MeasuredBy cpu_by = MeasuredBy::kNothing;
  MeasuredBy memory_by = MeasuredBy::kNothing;
  MeasuredBy gpus_by = MeasuredBy::kNothing;
  uint16_t exceptions = 0;  // A bit for each of kExceptions.

  // The CPU time that it held while its use was measured, and what it used of that.
  Amount cpu_held_seconds;
  Amount cpu_used_seconds;
  double cpu_until = 0;    // Seconds since the start, up to which those go.
  Amount least_node_cpus;  // The mean over the run, on its least and its most busy node.
  Amount most_node_cpus;
  Amount sampled_peak_memory_bytes;  // Of the scheduler's samples.
  Amount peak_gpu_memory_bytes;      // Over all its GPUs, where only the scheduler measures.

  UseTimeline cpus;
  UseTimeline memory_bytes{UseTimeline::Keeps::kPeak};
  UseTimeline gpu_utilization;  // The mean over all the GPUs that it holds.
  // Those that are known to be its own. It may hold more, which it has never touched.
  std::map<GpuId, GpuSummary> gpus;
};

}  // namespace batchsight
