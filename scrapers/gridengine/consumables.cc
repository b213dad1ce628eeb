#include "scrapers/gridengine/consumables.h"

#include <algorithm>

#include "scrapers/gridengine/notation.h"
#include "scrapers/text/strings.h"
#include "scrapers/text/values.h"

namespace batchsight::gridengine {
namespace {

using Names = std::vector<std::string>;

Names ChosenOr(std::string chosen, Names usual) {
  return chosen.empty() ? std::move(usual) : Names{std::move(chosen)};
}

// Past the end if there is none.
size_t FirstConsumable(const std::vector<Complex>& complexes, const Names& names) {
  for (const std::string& name : names) {
    for (size_t i = 0; i < complexes.size(); ++i) {
      const Complex& each = complexes[i];
      if (each.consumable && (each.name == name || each.shortcut == name)) return i;
    }
  }
  return complexes.size();
}

const std::string* Requested(const Requests& requests, std::string_view name) {
  const auto found = std::ranges::find(requests, name, &Requests::value_type::first);
  return found == requests.end() ? nullptr : &found->second;
}

Amount Size(std::string_view text) {
  const Amount size = ParseQuantity(text);
  return size >= 0 ? size : std::nullopt;
}

Amount FirstRequested(const Requests& requests, const Names& names) {
  for (const std::string& name : names) {
    if (const std::string* value = Requested(requests, name)) return Size(*value);
  }
  return std::nullopt;
}

Amount Total(const Complex& complex, const Requests& requests, const Resources& resources) {
  const std::string* value = Requested(requests, complex.name);
  if (value == nullptr) value = Requested(requests, complex.shortcut);
  // A resource map may be asked for with its ids, as in "2(0 1)".
  const Amount each = value == nullptr ? complex.default_request
                                       : Size(std::string_view(*value).substr(0, value->find('(')));
  switch (complex.per) {
    case Complex::Per::kSlot:
      return resources.cpus ? Times(each, *resources.cpus) : std::nullopt;
    case Complex::Per::kHost:
      return Times(each, resources.nodes.value_or(1));
    case Complex::Per::kJob:
      break;
  }
  return each;
}

}  // namespace

absl::StatusOr<std::vector<Complex>> ParseComplexes(std::string_view text) {
  std::vector<Complex> complexes;
  for (const std::string_view line : Split(text, '\n')) {
    const std::vector<std::string_view> cells = Words(line);
    if (cells.size() < 8 || cells[0].starts_with('#')) continue;
    complexes.push_back({.name = std::string(cells[0]),
                         .shortcut = std::string(cells[1]),
                         .type = std::string(cells[2]),
                         .consumable = cells[5] != "NO",
                         .per = cells[5] == "JOB"    ? Complex::Per::kJob
                                : cells[5] == "HOST" ? Complex::Per::kHost
                                                     : Complex::Per::kSlot,
                         .default_request = cells[6] == "NONE" ? 0 : Size(cells[6])});
  }
  if (complexes.empty() || !text.ends_with('\n')) {
    return absl::DataLossError("qconf -sc did not print a whole table of resources");
  }
  return complexes;
}

Consumables::Consumables(std::vector<Complex> complexes, SchedulerSettings::GridEngine settings)
    : complexes_(std::move(complexes)),
      gpu_names_(ChosenOr(std::move(settings.gpu_resource),
                          {"gpu", "gpus", "ngpus", "num_gpus", "gpu_card", "GPU"})),
      memory_names_(ChosenOr(std::move(settings.memory_resource),
                             {"m_mem_free", "h_vmem", "mem_free", "virtual_free", "h_rss", "h_data",
                              "s_vmem", "mem", "memory"})),
      gpu_index_(FirstConsumable(complexes_, gpu_names_)),
      memory_index_(FirstConsumable(complexes_, memory_names_)) {}

const Complex* Consumables::gpu() const {
  return gpu_index_ < complexes_.size() ? &complexes_[gpu_index_] : nullptr;
}

const Complex* Consumables::memory() const {
  return memory_index_ < complexes_.size() ? &complexes_[memory_index_] : nullptr;
}

const Complex* Consumables::Find(std::string_view name) const {
  const auto found = std::ranges::find(complexes_, name, &Complex::name);
  return found == complexes_.end() ? nullptr : &*found;
}

void Consumables::Count(const Requests& requests, Resources& resources) const {
  if (const Complex* complex = gpu()) {
    resources.gpus = Total(*complex, requests, resources);
  } else if (complexes_.empty() && resources.cpus == 1) {
    // With one slot it does not matter whether they count per slot or per job.
    resources.gpus = FirstRequested(requests, gpu_names_);
  }

  if (const Complex* complex = memory()) {
    resources.memory_bytes = Total(*complex, requests, resources);
  } else if (resources.cpus) {
    resources.memory_bytes = Times(FirstRequested(requests, memory_names_), *resources.cpus);
  }
  // A job that asks for no memory is not limited to none.
  if (resources.memory_bytes == 0) resources.memory_bytes.reset();
}

Amount TimeLimit(const Requests& requests) {
  const std::string* value = Requested(requests, "h_rt");
  const Amount limit = value == nullptr ? std::nullopt : ParseTimeSpan(*value);
  return limit > 0 ? limit : std::nullopt;
}

}  // namespace batchsight::gridengine
