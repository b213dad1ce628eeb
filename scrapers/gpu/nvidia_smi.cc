#include "scrapers/gpu/nvidia_smi.h"

#include <algorithm>
#include <initializer_list>
#include <iterator>
#include <set>
#include <string>
#include <utility>

#include "fmt/format.h"
#include "pugixml.hpp"
#include "scrapers/gpu/lost_cards.h"
#include "scrapers/gpu/pci_bus.h"
#include "scrapers/gpu/whole_number.h"
#include "scrapers/text/status_macros.h"
#include "scrapers/text/strings.h"
#include "scrapers/text/values.h"

namespace batchsight::gpu {
namespace {

using pugi::xml_node;
using Paths = std::initializer_list<const char*>;

// A user chooses a process's name, so it must not be able to spoil the document.
std::string WithoutProcessNames(std::string_view text) {
  constexpr std::string_view kOpen = "<process_name>";
  constexpr std::string_view kClose = "</process_name>";
  std::string kept;
  for (size_t open = text.find(kOpen); open != std::string_view::npos; open = text.find(kOpen)) {
    kept.append(text.substr(0, open));
    const size_t close = text.find(kClose, open);
    if (close == std::string_view::npos) return kept;
    text.remove_prefix(std::min(text.find('\n', close), text.size()));
  }
  return kept.append(text);
}

std::string_view TextAt(xml_node node, const char* path) {
  return Trim(node.first_element_by_path(path).child_value());
}

// "N/A", "[Unknown Error]" and their like name nothing.
std::string NameAt(xml_node node, const char* path) {
  const std::string_view text = TextAt(node, path);
  return std::string(text == "N/A" || Contains(text, "Unknown Error") ? "" : text);
}

// The first of `paths` to hold a number followed by `unit`. Drivers rename elements at will.
Amount NumberAt(xml_node node, Paths paths, std::string_view unit = "") {
  for (const char* path : paths) {
    std::string_view text = TextAt(node, path);
    if (!text.ends_with(unit)) continue;
    text.remove_suffix(unit.size());
    if (const Amount number = ParseNumber(Trim(text))) return number;
  }
  return std::nullopt;
}

Amount SumAt(xml_node node, Paths paths) {
  Amount sum;
  for (const char* path : paths) {
    if (const Amount part = NumberAt(node, {path})) sum = sum.value_or(0) + *part;
  }
  return sum;
}

void ReadMemory(xml_node node, Gpu& gpu) {
  gpu.memory_bytes = Times(NumberAt(node, {"fb_memory_usage/total"}, "MiB"), kMebibyte);
  gpu.memory_used_bytes = Times(NumberAt(node, {"fb_memory_usage/used"}, "MiB"), kMebibyte);
}

void ReadThrottling(xml_node card, Gpu& gpu) {
  // The other reasons, such as idleness and clocks set on purpose, cost a job nothing.
  constexpr std::pair<std::string_view, const char*> kReasons[] = {
      {"sw_power_cap", "power_cap"},
      {"sw_thermal_slowdown", "thermal"},
      {"hw_thermal_slowdown", "hardware_thermal"},
      {"hw_power_brake_slowdown", "power_brake"},
      {"hw_slowdown", "hardware"},
  };
  for (const char* family : {"throttle", "event"}) {
    for (const auto& [element, reason] : kReasons) {
      const std::string_view state = TextAt(
          card, fmt::format("clocks_{0}_reasons/clocks_{0}_reason_{1}", family, element).c_str());
      if (state == "Active" || state == "Not Active") gpu.throttling[reason] = state == "Active";
    }
  }
}

void ReadFaults(xml_node card, Gpu& gpu) {
  constexpr std::pair<const char*, const char*> kFaults[] = {
      {"gpu_reset_status/reset_required", "reset_required"},
      {"gpu_reset_status/drain_and_reset_recommended", "reset_required"},
      {"retired_pages/pending_retirement", "retirement_pending"},
      {"retired_pages/pending_blacklist", "retirement_pending"},
      {"remapped_rows/remapped_row_pending", "remap_pending"},
      {"remapped_rows/remapped_row_failure", "remap_failed"},
  };
  for (const auto& [path, fault] : kFaults) {
    const std::string_view state = TextAt(card, path);
    if (state == "Yes" || state == "No") gpu.faults[fault] |= state == "Yes";
  }
  // From driver 570 this replaces gpu_reset_status.
  const std::string_view action = TextAt(card, "gpu_recovery_action");
  const bool needs_action =
      Contains(action, "Reset") || Contains(action, "Reboot") || Contains(action, "Drain");
  if (needs_action || action == "None") gpu.faults["reset_required"] |= needs_action;
  // A card that has stopped answering has an error in place of each reading.
  const std::string_view reading = TextAt(card, "temperature/gpu_temp");
  const bool lost = Contains(reading, "Unknown Error") || Contains(reading, "is lost") ||
                    Contains(reading, "requires reset");
  if (lost || gpu.temperature_celsius) gpu.faults["unresponsive"] = lost;
}

Gpu ReadCard(xml_node card) {
  Gpu gpu;
  gpu.model = NameAt(card, "product_name");
  gpu.uuid = NameAt(card, "uuid");
  gpu.pci_address = PciAddress(card.attribute("id").value());
  gpu.device_number = ParseWholeNumber(TextAt(card, "minor_number"));
  if (const Amount percent = NumberAt(card, {"utilization/gpu_util"}, "%")) {
    gpu.utilization_ratio = *percent / 100;
  }
  gpu.power_watts =
      NumberAt(card,
               {"gpu_power_readings/average_power_draw", "gpu_power_readings/power_draw",
                "gpu_power_readings/instant_power_draw", "power_readings/power_draw"},
               "W");
  gpu.power_limit_watts = NumberAt(
      card, {"gpu_power_readings/current_power_limit", "power_readings/enforced_power_limit"}, "W");
  gpu.temperature_celsius = NumberAt(card, {"temperature/gpu_temp"}, "C");
  gpu.memory_temperature_celsius = NumberAt(card, {"temperature/memory_temp"}, "C");
  gpu.clock_hertz = Times(NumberAt(card, {"clocks/sm_clock"}, "MHz"), 1e6);
  gpu.max_clock_hertz = Times(NumberAt(card, {"max_clocks/sm_clock"}, "MHz"), 1e6);
  gpu.memory_clock_hertz = Times(NumberAt(card, {"clocks/mem_clock"}, "MHz"), 1e6);
  gpu.pcie_replays = NumberAt(card, {"pci/replay_counter"});
  const xml_node errors = card.first_element_by_path("ecc_errors/volatile");
  gpu.corrected_errors =
      SumAt(errors, {"single_bit/total", "sram_correctable", "dram_correctable"});
  gpu.uncorrected_errors =
      SumAt(errors, {"double_bit/total", "sram_uncorrectable", "sram_uncorrectable_parity",
                     "sram_uncorrectable_secded", "dram_uncorrectable"});
  ReadThrottling(card, gpu);
  ReadFaults(card, gpu);
  return gpu;
}

// The card's processes in the same instance as `place`, which is a slice or the card itself.
std::vector<int> ProcessesIn(xml_node card, xml_node place) {
  std::vector<int> pids;
  for (const xml_node process : card.child("processes").children("process_info")) {
    const auto same = [&](const char* id) {
      return NumberAt(process, {id}) == NumberAt(place, {id});
    };
    if (!same("gpu_instance_id") || !same("compute_instance_id")) continue;
    if (const auto pid = ParseWholeNumber(TextAt(process, "pid"))) pids.push_back(*pid);
  }
  return pids;
}

void AddCard(xml_node card, Gpu whole, const Gpu& identity, Parsed<Gpu>& parsed) {
  whole.index = identity.index;
  whole.driver_version = identity.driver_version;
  whole.pids = ProcessesIn(card, card);
  const auto devices = card.child("mig_devices").children("mig_device");
  if (devices.begin() == devices.end()) ReadMemory(card, whole);
  parsed.records.push_back(whole);

  std::set<Amount> instances;
  for (const xml_node device : devices) {
    if (!NumberAt(device, {"index"})) {
      parsed.Skip(fmt::format("a MIG device of GPU {} has no index", whole.index));
      continue;
    }
    Gpu slice = identity;
    slice.mig = TextAt(device, "index");
    slice.model = whole.model;
    slice.instance_id = ParseWholeNumber(TextAt(device, "gpu_instance_id"));
    slice.pids = ProcessesIn(card, device);
    // Compute instances of one GPU instance each repeat the memory that they share.
    if (instances.insert(NumberAt(device, {"gpu_instance_id"})).second) ReadMemory(device, slice);
    parsed.records.push_back(std::move(slice));
  }
}

}  // namespace

absl::StatusOr<Parsed<Gpu>> ParseNvidiaXml(std::string_view text, std::string_view errors,
                                           const std::vector<std::string>& on_bus) {
  constexpr double kMostCards = 1024;
  std::string xml = WithoutProcessNames(text);
  const std::string complaints = fmt::format("{}\n{}", xml, errors);
  pugi::xml_document document;
  const pugi::xml_parse_result result = document.load_buffer_inplace(
      xml.data(), xml.size(), pugi::parse_default, pugi::encoding_utf8);
  const xml_node log = document.child("nvidia_smi_log");
  if (!result || !log) {
    return absl::DataLossError(fmt::format("nvidia-smi's XML is cut short or malformed: {}",
                                           result ? "no nvidia_smi_log" : result.description()));
  }
  const std::vector<xml_node> elements(log.children("gpu").begin(), log.children("gpu").end());
  std::vector<Gpu> cards;
  std::ranges::transform(elements, std::back_inserter(cards), ReadCard);
  const double announced =
      std::clamp(NumberAt(log, {"attached_gpus"}).value_or(0), 0.0, kMostCards);
  const size_t attached = std::max(cards.size(), static_cast<size_t>(announced));
  ASSIGN_OR_RETURN(const std::vector<size_t> numbers,
                   NumberCards(cards, attached, complaints, on_bus));

  Parsed<Gpu> parsed;
  for (size_t number = 0; number < attached; ++number) {
    Gpu identity{.index = std::to_string(number), .driver_version = NameAt(log, "driver_version")};
    const auto place = static_cast<size_t>(std::ranges::find(numbers, number) - numbers.begin());
    if (place < cards.size()) {
      AddCard(elements[place], std::move(cards[place]), identity, parsed);
      continue;
    }
    parsed.Skip(fmt::format("nvidia-smi describes {} of {} attached GPUs, and cannot reach GPU {}",
                            cards.size(), attached, number));
    identity.faults["unresponsive"] = true;
    parsed.records.push_back(std::move(identity));
  }
  return parsed;
}

void NameSlices(std::string_view list, std::vector<Gpu>& gpus) {
  std::string_view card;
  for (const std::string_view line : Split(list, '\n')) {
    // "GPU 0: MODEL (UUID: GPU-...)" or "MIG 3g.40gb Device 0: (UUID: MIG-...)".
    const std::vector<std::string_view> words = Words(line, " \t\r:()");
    if (words.size() >= 2 && words[0] == "GPU") card = words[1];
    if (words.size() != 6 || words[0] != "MIG") continue;
    for (Gpu& gpu : gpus) {
      if (gpu.index != card || gpu.mig != words[3]) continue;
      gpu.model = fmt::format("{} MIG {}", gpu.model, words[1]);
      gpu.uuid = words[5];
    }
  }
}

}  // namespace batchsight::gpu
