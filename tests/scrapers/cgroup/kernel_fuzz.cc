#include <cstddef>
#include <cstdint>
#include <string_view>

#include "scrapers/cgroup/formats.h"
#include "scrapers/host/procfs.h"

namespace batchsight {
namespace {

void ParseEveryWay(std::string_view text) {
  Host machine;
  host::ParseStat(text, machine);
  host::ParseLoadavg(text, machine);
  host::ParseMeminfo(text, machine);
  host::ParseNetDev(text);
  host::ParseDiskstats(text);
  host::ParseLocalMounts(text);

  JobOnNode job;
  const auto any_device = [](std::string_view) { return true; };
  cgroup::ParseMemoryV1(text, job);
  cgroup::ParseMemoryV2(text, job);
  cgroup::ParseIoV1(text, any_device, job);
  cgroup::ParseIoV2(text, any_device, job);
  cgroup::CountCpus(text);
  cgroup::ParsePids(text);
  cgroup::ParseGpuMinors(text);
  cgroup::ParseGpuNames(text);
  cgroup::ParseStepdTitle(text);
}

}  // namespace
}  // namespace batchsight

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  batchsight::ParseEveryWay({reinterpret_cast<const char*>(data), size});
  return 0;
}
