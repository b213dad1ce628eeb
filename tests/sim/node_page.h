#pragma once

#include <fmt/format.h>

#include <cmath>
#include <string_view>
#include <vector>

#include "tests/sim/cluster.h"

// What the parts of the simulated node role share.
namespace batchsight::sim {

struct XidError {
  int gpu;
  int code;
  int64_t job_id;
  Seconds time;
};

// A node's work since it booted.
struct Toil {
  double cpu_seconds = 0;
  double parallel_cpu_seconds = 0;
  std::vector<double> gpu_busy_seconds;  // For each GPU.
  std::vector<XidError> xid_errors;
  std::vector<Job> running;
};

inline void PrintSeries(const Machine& machine, std::string_view metric, double value,
                        std::string_view labels = "") {
  fmt::print("hpc_{0}{{node=\"{1}\",instance=\"{1}:10342\"{2}{3}}} {4}\n", metric, machine.name,
             labels.empty() ? "" : ",", labels, std::round(value * 100) / 100);
}

}  // namespace batchsight::sim
