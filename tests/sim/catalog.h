#pragma once

// The fixed facts of the simulated site: its machines, queues, accounts and kinds of work.

#include <array>
#include <cstdint>
#include <string_view>

namespace batchsight::sim {

using Seconds = int64_t;  // A duration, or an instant since the epoch.
inline constexpr Seconds kMinute = 60;
inline constexpr Seconds kHour = 60 * kMinute;
inline constexpr Seconds kDay = 24 * kHour;

struct Hardware {
  std::string_view prefix;  // Of its nodes' names.
  int cpus;
  int memory_gib;
  std::string_view features;
  std::string_view gpu_model;
  int gpus = 0;
  bool cloud = false;
};

inline constexpr Hardware kCpuNode{"cpu", 64, 256, "epyc,ib"};
inline constexpr Hardware kBigNode{"mem", 96, 1536, "xeon,ib,nvme"};
inline constexpr Hardware kA100Node{"gpua", 64, 512, "epyc,ib,nvlink", "a100", 4};
inline constexpr Hardware kH100Node{"gpuh", 96, 1024, "xeon,ib,nvlink", "h100", 8};
inline constexpr Hardware kMigNode{"mig", 32, 256, "epyc", "a100_1g.10gb", 7};
inline constexpr Hardware kCloudNode{
    .prefix = "cloud", .cpus = 32, .memory_gib = 128, .features = "spot", .cloud = true};

struct Queue {
  std::string_view name;
  std::array<const Hardware*, 2> hardware;
  Seconds time_limit;
  int priority = 1;
  int max_nodes = 0;         // 0 is no limit.
  bool soft_limits = false;  // Jobs may run on past their own limit.

  bool Holds(const Hardware* kind) const { return hardware[0] == kind || hardware[1] == kind; }
};

inline constexpr Queue kBatch{"batch", {&kCpuNode}, 3 * kDay, 1, 32};
inline constexpr Queue kShort{"short", {&kCpuNode, &kBigNode}, 4 * kHour, 10, 2};
inline constexpr Queue kBigmem{"bigmem", {&kBigNode}, 7 * kDay, 1, 1, true};
inline constexpr Queue kGpu{"gpu", {&kA100Node, &kH100Node}, 2 * kDay, 5, 4};
inline constexpr Queue kMig{"mig", {&kMigNode}, 8 * kHour, 5, 1};
inline constexpr Queue kCloud{"cloud", {&kCloudNode}, kDay};
// The first is the default.
inline constexpr std::array kQueues = {&kBatch, &kShort, &kBigmem, &kGpu, &kMig, &kCloud};

struct Account {
  std::string_view name;
  std::string_view parent;
  std::string_view group;
  int shares;
};

// Sorted by parent. User N belongs to account N / kUsersPerAccount.
inline constexpr std::array<Account, 6> kAccounts = {{{"fluids", "engineering", "mech", 20},
                                                      {"vision", "engineering", "compsci", 25},
                                                      {"teaching", "engineering", "compsci", 5},
                                                      {"climate", "science", "earth", 30},
                                                      {"genomics", "science", "bio", 20},
                                                      {"materials", "science", "chem", 20}}};
enum AccountIndex : uint8_t { kFluids, kVision, kTeaching, kClimate, kGenomics, kMaterials };
inline constexpr int kUsersPerAccount = 6;
inline constexpr int kUsers = kAccounts.size() * kUsersPerAccount;

enum class Reason : uint8_t {
  kPriority,
  kResources,
  kUserLimit,
  kAccountLimit,
  kArrayLimit,
  kLicense,
  kDependency,
  kBrokenDependency,
  kHeld,
  kBeginTime,
  kReservation,
  kNodeUnavailable,
};

// A kind of job. Resources are for each of its nodes.
struct Work {
  std::string_view name;
  const Queue* queue;
  std::array<AccountIndex, 2> accounts;
  int cpus;
  int memory_gib;
  int gpus = 0;
  Seconds turn;               // The mean time from one start in a lane to the next.
  Seconds longest_wait;       // At the busiest hour.
  double night_demand = 0.7;  // The share of turns that are taken at the quietest hour.
  double cpu_efficiency = 0.9;
  Reason reason = Reason::kPriority;
  std::string_view qos = "normal";
  std::string_view license;
  int array_turns = 0;  // An array fills its node's lanes for this many turns.
  int het_offset = -1;  // The parts of a heterogeneous job are neighbouring lanes.
  bool overruns = false;
  bool crashes = false;       // Within seconds, through a fault of its node.
  bool never_starts = false;  // Its owner cancels it when its turn comes.
};

// clang-format off
inline constexpr Work kOcean{.name = "ocean-model", .queue = &kBatch, .accounts = {kClimate, kFluids},
    .cpus = 64, .memory_gib = 192, .turn = 7 * kHour, .longest_wait = 14 * kHour, .night_demand = 0.85};
inline constexpr Work kRelax{.name = "relax", .queue = &kBatch, .accounts = {kMaterials, kClimate},
    .cpus = 16, .memory_gib = 48, .turn = 3 * kHour, .longest_wait = 7 * kHour, .night_demand = 0.5};
inline constexpr Work kAnalysis{.name = "analysis", .queue = &kShort, .accounts = {kGenomics, kClimate},
    .cpus = 8, .memory_gib = 24, .turn = 40 * kMinute, .longest_wait = kHour, .night_demand = 0.15,
    .cpu_efficiency = 0.55, .qos = "high"};
inline constexpr Work kAlign{.name = "align", .queue = &kBatch, .accounts = {kGenomics, kGenomics},
    .cpus = 8, .memory_gib = 30, .turn = kHour, .longest_wait = kHour, .night_demand = 1,
    .cpu_efficiency = 0.75, .reason = Reason::kArrayLimit, .array_turns = 6};
inline constexpr Work kSolver{.name = "solver", .queue = &kBatch, .accounts = {kFluids, kFluids},
    .cpus = 32, .memory_gib = 96, .turn = 2 * kHour, .longest_wait = 8 * kHour, .night_demand = 1,
    .reason = Reason::kLicense, .license = "ansys"};
inline constexpr Work kFit{.name = "fit", .queue = &kShort, .accounts = {kMaterials, kVision},
    .cpus = 8, .memory_gib = 32, .turn = kHour, .longest_wait = 20 * kMinute, .night_demand = 0.2,
    .cpu_efficiency = 0.2, .license = "matlab"};
inline constexpr Work kAssemble{.name = "assemble", .queue = &kBigmem, .accounts = {kGenomics, kMaterials},
    .cpus = 32, .memory_gib = 640, .turn = 9 * kHour, .longest_wait = 12 * kHour, .cpu_efficiency = 0.45,
    .qos = "long"};
inline constexpr Work kRunaway{.name = "merge", .queue = &kBigmem, .accounts = {kGenomics, kClimate},
    .cpus = 16, .memory_gib = 320, .turn = 12 * kHour, .longest_wait = kHour, .night_demand = 1,
    .cpu_efficiency = 0.01, .overruns = true};
inline constexpr Work kTrain{.name = "train", .queue = &kGpu, .accounts = {kVision, kVision},
    .cpus = 48, .memory_gib = 448, .gpus = 4, .turn = 8 * kHour, .longest_wait = 20 * kHour,
    .night_demand = 0.95, .cpu_efficiency = 0.4};
inline constexpr Work kDynamics{.name = "dynamics", .queue = &kGpu, .accounts = {kMaterials, kVision},
    .cpus = 12, .memory_gib = 96, .gpus = 1, .turn = 3 * kHour, .longest_wait = 6 * kHour,
    .night_demand = 0.6, .cpu_efficiency = 0.6};
inline constexpr Work kCoupledGpu{.name = "coupled", .queue = &kGpu, .accounts = {kClimate, kClimate},
    .cpus = 8, .memory_gib = 128, .gpus = 2, .turn = 5 * kHour, .longest_wait = 4 * kHour,
    .night_demand = 1, .het_offset = 0};
inline constexpr Work kCoupledCpu = [] {
  Work part = kCoupledGpu;
  part.cpus = 32;
  part.gpus = 0;
  part.het_offset = 1;
  return part;
}();
inline constexpr Work kNotebook{.name = "notebook", .queue = &kMig, .accounts = {kVision, kTeaching},
    .cpus = 4, .memory_gib = 32, .gpus = 1, .turn = 2 * kHour, .longest_wait = 10 * kMinute,
    .night_demand = 0.05, .cpu_efficiency = 0.1, .qos = "high"};
inline constexpr Work kBurst{.name = "ensemble", .queue = &kCloud, .accounts = {kClimate, kGenomics},
    .cpus = 32, .memory_gib = 120, .turn = 2 * kHour, .longest_wait = 15 * kMinute, .night_demand = -0.5};
inline constexpr Work kSteadyBurst = [] {
  Work steady = kBurst;
  steady.night_demand = 1;
  return steady;
}();
inline constexpr Work kExercise{.name = "exercise", .queue = &kShort, .accounts = {kTeaching, kTeaching},
    .cpus = 8, .memory_gib = 16, .turn = kHour, .longest_wait = 2 * kHour, .cpu_efficiency = 0.3,
    .reason = Reason::kReservation};
inline constexpr Work kOrphan{.name = "collect", .queue = &kBatch, .accounts = {kGenomics, kFluids},
    .cpus = 4, .memory_gib = 8, .turn = 8 * kHour, .longest_wait = 20 * kHour, .night_demand = 1,
    .reason = Reason::kBrokenDependency, .never_starts = true};
inline constexpr Work kPinned{.name = "benchmark", .queue = &kBatch, .accounts = {kFluids, kMaterials},
    .cpus = 64, .memory_gib = 240, .turn = 12 * kHour, .longest_wait = 20 * kHour, .night_demand = 1,
    .reason = Reason::kNodeUnavailable, .never_starts = true};
inline constexpr Work kDoomed{.name = "convert", .queue = &kShort, .accounts = {kGenomics, kMaterials},
    .cpus = 4, .memory_gib = 8, .turn = 10 * kMinute, .longest_wait = kMinute, .night_demand = 1,
    .crashes = true};
inline constexpr Work kSweep{.name = "sweep", .queue = &kBatch, .accounts = {kMaterials, kGenomics},
    .cpus = 1, .memory_gib = 2, .turn = kDay, .longest_wait = kDay, .reason = Reason::kUserLimit,
    .qos = "low", .never_starts = true};
// clang-format on

}  // namespace batchsight::sim
