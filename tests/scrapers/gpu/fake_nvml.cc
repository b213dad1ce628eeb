// A stand-in for libnvidia-ml.so.1. It shares no declaration with the product, and reaches into
// NVML's structs at the offsets that they have in nvml.h 13.2.
//
// A card's UUID says what it does: "hopper" has GPM, "hangs" and "crashes" do that. In the
// directory FAKE_NVML_DIR, `millijoules` holds the energy counter and `pid` gets the caller's id.
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <fstream>
#include <string>

namespace {

constexpr int kUninitialized = 1;
constexpr int kInvalidArgument = 2;
constexpr int kNotSupported = 3;

struct FakeSample {
  std::chrono::steady_clock::time_point time;
  int instance = -1;
};

bool is_initialized = false;
std::deque<std::string> fake_cards;
std::deque<FakeSample> fake_samples;

std::string FakeFile(const char* name) {
  const char* directory = std::getenv("FAKE_NVML_DIR");
  return directory == nullptr ? "" : std::string(directory) + "/" + name;
}

bool CardIs(const std::string* card, const char* kind) {
  return card->find(kind) != std::string::npos;
}

template <typename Value>
Value& At(char* bytes, size_t offset) {
  return *reinterpret_cast<Value*>(bytes + offset);
}

}  // namespace

extern "C" {

int nvmlInit_v2() {
  std::ofstream(FakeFile("pid")) << getpid();
  is_initialized = true;
  return 0;
}

int nvmlShutdown() { return 0; }

int nvmlDeviceGetHandleByUUID(const char* uuid, std::string** card) {
  if (!is_initialized) return kUninitialized;
  *card = &fake_cards.emplace_back(uuid);
  while (CardIs(*card, "hangs")) pause();
  if (CardIs(*card, "crashes")) raise(SIGKILL);
  return 0;
}

int nvmlDeviceGetTotalEnergyConsumption(std::string* /*card*/, uint64_t* millijoules) {
  return std::ifstream(FakeFile("millijoules")) >> *millijoules ? 0 : kNotSupported;
}

int nvmlGpmQueryDeviceSupport(std::string* card, char* support) {
  if (At<uint32_t>(support, 0) != 1) return kInvalidArgument;
  At<uint32_t>(support, 4) = CardIs(card, "hopper") ? 1 : 0;
  return 0;
}

int nvmlGpmSampleAlloc(FakeSample** sample) {
  *sample = &fake_samples.emplace_back();
  return 0;
}

int nvmlGpmSampleGet(std::string* /*card*/, FakeSample* sample) {
  *sample = {std::chrono::steady_clock::now()};
  return 0;
}

int nvmlGpmMigSampleGet(std::string* /*card*/, uint32_t instance, FakeSample* sample) {
  *sample = {std::chrono::steady_clock::now(), static_cast<int>(instance)};
  return 0;
}

// A card has 0.75% of its multiprocessors busy, and a slice as many percent as its instance's id.
// Tensor activity is 25%, and unknown for a slice. Half the memory bandwidth is in use.
int nvmlGpmMetricsGet(char* request) {
  constexpr size_t kEntries = 333;
  constexpr size_t kEntryBytes = 40;
  const FakeSample* first = At<FakeSample*>(request, 8);
  const FakeSample* second = At<FakeSample*>(request, 16);
  if (At<uint32_t>(request, 0) != 1 || second->time - first->time <= std::chrono::milliseconds(100))
    return kInvalidArgument;
  const size_t count = At<uint32_t>(request, 4);
  char* const entries = request + 24;
  std::memset(entries + count * kEntryBytes, 0, (kEntries - count) * kEntryBytes);
  const bool is_slice = first->instance >= 0;
  for (char* entry = entries; entry < entries + count * kEntryBytes; entry += kEntryBytes) {
    const uint32_t id = At<uint32_t>(entry, 0);
    if (id == 2) At<double>(entry, 8) = is_slice ? first->instance : 0.75;
    if (id == 5) At<double>(entry, 8) = 25;
    if (id == 10) At<double>(entry, 8) = 50;
    At<int>(entry, 4) = id == 2 || id == 10 || (id == 5 && !is_slice) ? 0 : kNotSupported;
  }
  return 0;
}

}  // extern "C"
