#include "scrapers/gpu/source.h"

#include <algorithm>
#include <utility>

#include "fmt/format.h"
#include "scrapers/gpu/amdgpu_lines.h"
#include "scrapers/gpu/card_energy.h"
#include "scrapers/gpu/nvidia_smi.h"
#include "scrapers/gpu/nvml_samples.h"
#include "scrapers/gpu/pci_bus.h"
#include "scrapers/gpu/rocm_smi.h"
#include "scrapers/text/status_macros.h"
#include "scrapers/text/strings.h"

namespace batchsight::gpu {
namespace {

using Addresses = std::vector<std::string>;

// Both tools may explain a failure on standard output.
absl::StatusOr<std::string> OutputOfTool(const Command& command,
                                         absl::StatusOr<CommandResult> result) {
  if (result.ok() && result->exit_code != 0 && Trim(result->err).empty()) {
    const std::string_view out = Trim(result->out);
    result->err = out.substr(0, out.find_first_of("\n<{"));
  }
  return OutputOf(command, std::move(result));
}

absl::StatusOr<std::string> RunTool(CommandRunner& commands, const Command& command) {
  return OutputOfTool(command, commands.Run(command));
}

// One card that cannot be reached sets the exit status, and the others are still described.
absl::StatusOr<Parsed<Gpu>> ListNvidiaCards(CommandRunner& commands, const Addresses& on_bus) {
  const Command command{.name = "nvidia-smi", .argv = {"nvidia-smi", "-q", "-x"}};
  ASSIGN_OR_RETURN(const CommandResult result, commands.Run(command));
  absl::StatusOr<Parsed<Gpu>> gpus = ParseNvidiaXml(result.out, result.err, on_bus);
  if (!gpus.ok() || gpus->skipped == 0) RETURN_IF_ERROR(OutputOfTool(command, result).status());
  return gpus;
}

absl::StatusOr<Parsed<Gpu>> ReadNvidia(CommandRunner& commands, const SourceOptions& /*options*/,
                                       const Addresses& on_bus) {
  ASSIGN_OR_RETURN(Parsed<Gpu> gpus, ListNvidiaCards(commands, on_bus));
  if (std::ranges::all_of(gpus.records, [](const Gpu& gpu) { return gpu.mig.empty(); }))
    return gpus;
  const auto list = RunTool(commands, {.name = "nvidia-smi-list", .argv = {"nvidia-smi", "-L"}});
  if (list.ok()) {
    NameSlices(*list, gpus.records);
  } else {
    gpus.Warn(fmt::format("MIG slices have no names: {}", MessageOf(list.status())));
  }
  return gpus;
}

absl::StatusOr<Parsed<Gpu>> AskAmdgpu(CommandRunner& commands, std::vector<std::string> argv,
                                      const Addresses& on_bus) {
  if (on_bus.empty()) return Parsed<Gpu>();
  argv.insert(argv.end(), on_bus.begin(), on_bus.end());
  const absl::StatusOr<std::string> lines =
      RunForOutput(commands, {.name = "amdgpu", .argv = std::move(argv)});
  if (lines.ok()) return ParseAmdgpuLines(*lines);
  return absl::Status(
      lines.status().code(),
      fmt::format("cannot read the amdgpu driver's files: {}", MessageOf(lines.status())));
}

absl::StatusOr<Parsed<Gpu>> ReadAmd(CommandRunner& commands, const SourceOptions& options,
                                    const Addresses& on_bus) {
  ASSIGN_OR_RETURN(Parsed<Gpu> from_driver, AskAmdgpu(commands, options.amdgpu_command, on_bus));
  if (!from_driver.records.empty()) return from_driver;
  const Command readings{
      .name = "rocm-smi",
      .argv = {"rocm-smi", "--showid", "--showuniqueid", "--showproductname", "--showdriverversion",
               "--showuse", "--showmeminfo", "vram", "--showpower", "--showmaxpower", "--showtemp",
               "--showclocks", "--showreplaycount", "--json"}};
  absl::StatusOr<CommandResult> result = commands.Run(readings);
  // One reading that a card does not support can set the exit status.
  if (result.ok() && Contains(result->out, "\"card")) result->exit_code = 0;
  ASSIGN_OR_RETURN(const std::string json, OutputOf(readings, std::move(result)));
  ASSIGN_OR_RETURN(Parsed<Gpu> gpus, ParseRocmJson(json));
  const auto processes =
      RunTool(commands, {.name = "rocm-smi-pids", .argv = {"rocm-smi", "--showpidgpus"}});
  if (processes.ok()) {
    AddRocmProcesses(*processes, gpus.records);
  } else {
    gpus.Warn(fmt::format("GPU processes are unknown: {}", MessageOf(processes.status())));
  }
  return gpus;
}

absl::StatusOr<Parsed<Gpu>> ReadIntel(CommandRunner& /*commands*/, const SourceOptions& /*options*/,
                                      const Addresses& /*on_bus*/) {
  return absl::NotFoundError("batchsight reads only NVIDIA and AMD cards");
}

struct Reader {
  Vendor vendor;
  absl::StatusOr<Parsed<Gpu>> (*read)(CommandRunner&, const SourceOptions&,
                                      const Addresses& on_bus);
  bool seen = false;  // It has listed a card since we started.
};

void SkipUnlisted(Vendor vendor, const Addresses& on_bus, std::string_view why,
                  Parsed<Gpu>& found) {
  const auto cards = std::ranges::count(found.records, std::string(), &Gpu::mig);
  // Where a tool gives no addresses, only the count tells.
  auto unlisted = std::ssize(on_bus) - cards;
  for (const std::string& address : on_bus) {
    if (std::ranges::count(found.records, address, &Gpu::pci_address) == 0 && unlisted-- > 0)
      found.Skip(fmt::format("the {} card at {} is not read: {}", Name(vendor), address, why));
  }
}

absl::StatusOr<Parsed<Gpu>> ReadVendor(CommandRunner& commands, const SourceOptions& options,
                                       Reader& reader) {
  const Addresses on_bus = CardsOnBus(Directory(options.sysfs.string()), reader.vendor);
  absl::StatusOr<Parsed<Gpu>> found = reader.read(commands, options, on_bus);
  if (found.ok()) {
    reader.seen |= !found->records.empty();
    SkipUnlisted(reader.vendor, on_bus, "its driver does not list it", *found);
    return found;
  }
  // Nodes without cards often share an image, and so a tool that fails, with those that have.
  const bool is_harmless =
      absl::IsNotFound(found.status()) || (absl::IsUnavailable(found.status()) && on_bus.empty());
  if (reader.seen || !is_harmless) return found;
  Parsed<Gpu> none;
  const char* first =
      reader.vendor == Vendor::kAmd ? "the amdgpu driver does not show it, and " : "";
  SkipUnlisted(reader.vendor, on_bus, fmt::format("{}{}", first, MessageOf(found.status())), none);
  return none;
}

absl::StatusOr<Parsed<Gpu>> Poll(CommandRunner& commands, const SourceOptions& options,
                                 std::vector<Reader>& readers) {
  Parsed<Gpu> all;
  for (Reader& reader : readers) {
    ASSIGN_OR_RETURN(Parsed<Gpu> found, ReadVendor(commands, options, reader));
    const std::string prefix =
        all.records.empty() && all.skipped == 0 ? "" : Lower(Name(reader.vendor));
    for (Gpu& gpu : found.records) {
      gpu.index.insert(0, prefix);
      all.records.push_back(std::move(gpu));
    }
    all.skipped += found.skipped;
    all.Warn(found.warning);
  }
  return all;
}

// What nvidia-smi gave stands, whatever becomes of this.
void AskNvml(CommandRunner& commands, std::vector<std::string> argv, Parsed<Gpu>& gpus) {
  const std::vector<std::string> targets = NvmlTargets(gpus.records);
  if (targets.empty()) return;
  argv.insert(argv.end(), targets.begin(), targets.end());
  const absl::StatusOr<std::string> samples =
      RunForOutput(commands, {.name = "nvml", .argv = std::move(argv)});
  if (samples.ok()) {
    AddNvmlSamples(*samples, gpus.records);
  } else {
    gpus.Warn(fmt::format("NVML gave no activity and no energy: {}", MessageOf(samples.status())));
  }
}

}  // namespace

Source GpuSource(CommandRunner& commands, const Clock& clock, SourceOptions options) {
  constexpr int kIntervalFactor = 2;
  std::vector<Reader> readers = {
      {Vendor::kNvidia, ReadNvidia}, {Vendor::kAmd, ReadAmd}, {Vendor::kIntel, ReadIntel}};
  // It bridges a poll or two that failed.
  CardEnergy energy(std::max(120.0, 4 * kIntervalFactor * options.poll_interval_seconds));
  return MakeSource("gpu", kIntervalFactor,
                    [&commands, &clock, options = std::move(options), readers = std::move(readers),
                     energy = std::move(energy)]() mutable -> absl::StatusOr<Parsed<Gpu>> {
                      ASSIGN_OR_RETURN(Parsed<Gpu> gpus, Poll(commands, options, readers));
                      AskNvml(commands, options.nvml_command, gpus);
                      energy.Update(clock.Steady(), gpus.records);
                      return gpus;
                    });
}

}  // namespace batchsight::gpu
