#pragma once

#include <cstdint>

namespace batchsight::pbs {

// Torque and PBS (OpenPBS and PBS Pro) share an ancestor, the names of their commands and most
// attributes, but not their options, reply formats or exit codes.
enum class Dialect : uint8_t { kTorque, kPbs };

}  // namespace batchsight::pbs
