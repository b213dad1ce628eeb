#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "scrapers/model/short_text.h"
#include "scrapers/model/units.h"

// What the nodes have measured, as Prometheus has it.
namespace batchsight {

struct JobEvidence {
  ShortText id;               // As the node knows it: Job::raw_id, or else the id.
  Amount cpu_seconds;         // At NodeEvidence::jobs_read_at. Unknown if the job has gone by then.
  Amount memory_limit_bytes;  // Likewise.
  // The most in the period. See JobOnNode.
  Amount memory_used_bytes;
  Amount memory_cache_bytes;
  Amount memory_peak_bytes;
  Amount oom_kills;
};

// A card or a MIG slice, over the period.
struct GpuEvidence {
  ShortText gpu;
  ShortText mig;
  Amount utilization;  // The mean.
  Amount peak_utilization;
  Amount peak_memory_bytes;
  std::vector<ShortText> jobs;  // Those that were given it, or that had a process on it.
  // The share of its multiprocessors that were busy, where that is measured.
  Amount activity;  // The mean.
  Amount peak_activity;
};

// A node's own meters, the most complete first; the power that the scheduler reports for the node;
// and its GPUs alone. The ledger stores these numbers.
enum class Meter : uint8_t { kCray, kIpmi, kAcpi, kRapl, kScheduler, kGpu };
inline constexpr size_t kHostMeters = 4;
inline constexpr auto kMeterNames =
    std::to_array<std::string_view>({"cray", "ipmi", "acpi", "rapl", "scheduler", "gpu"});

// Counters since the node role started.
struct MeterEvidence {
  Amount joules;
  Amount seconds;
};

struct EnergyEvidence {
  Instant read_at;  // By the node's own clock.
  std::array<MeterEvidence, kHostMeters> meters;
  std::vector<std::pair<ShortText, double>> card_joules;
};

struct NodeEvidence {
  std::string name;
  // By the node's own clock. Each is unknown if that part of the node did not report.
  Instant jobs_read_at;
  Instant gpus_read_at;
  Amount user_cpu_seconds;        // Of the whole node, since it booted.
  std::vector<JobEvidence> jobs;  // In order of id.
  std::vector<GpuEvidence> gpus;
  std::optional<EnergyEvidence> energy;
};

// Of the period from `from` to `time`, in Unix seconds.
struct EvidenceReading {
  double from = 0;
  double time = 0;
  std::vector<NodeEvidence> nodes;
  std::string warning;  // The server's.
};

}  // namespace batchsight
