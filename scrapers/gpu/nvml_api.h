#pragma once

#include <array>
#include <cstdint>

// The part of NVML's binary interface that we use, so that a build needs nothing from NVIDIA.
namespace batchsight::gpu::nvml {

using Result = int;
inline constexpr Result kSuccess = 0;

using Device = void*;
using Sample = void*;

inline constexpr uint32_t kGpmVersion = 1;
// Each is a percentage.
inline constexpr uint32_t kSmActivity = 2;
inline constexpr uint32_t kTensorActivity = 5;
inline constexpr uint32_t kMemoryBandwidth = 10;

struct GpmSupport {
  uint32_t version = kGpmVersion;
  uint32_t is_supported = 0;
};

struct GpmMetric {
  uint32_t id = 0;
  Result result = kSuccess;
  double value = 0;
  std::array<const char*, 3> names{};
};

struct GpmRequest {
  uint32_t version = kGpmVersion;
  uint32_t count = 0;
  Sample first = nullptr;
  Sample second = nullptr;
  // The library's array has grown from 98 to 333 entries with no change of version.
  std::array<GpmMetric, 1024> metrics{};
};

}  // namespace batchsight::gpu::nvml
