#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "scrapers/model/job.h"
#include "scrapers/source/settings.h"

namespace batchsight::gridengine {

// A row of `qconf -sc`: a resource that jobs can ask for.
struct Complex {
  enum class Per : uint8_t { kSlot, kJob, kHost };

  std::string name;
  std::string shortcut;
  std::string type;
  bool consumable = false;
  Per per = Per::kSlot;
  Amount default_request;
};

absl::StatusOr<std::vector<Complex>> ParseComplexes(std::string_view text);

// A job's hard requests: names, and values as typed.
using Requests = std::vector<std::pair<std::string, std::string>>;

// Which resources stand for GPUs and memory at this site, and how they are counted.
class Consumables {
 public:
  // `complexes` is empty if the server could not be asked.
  Consumables(std::vector<Complex> complexes, SchedulerSettings::GridEngine settings);

  // Null if the site has no such consumable.
  const Complex* gpu() const;
  const Complex* memory() const;
  const Complex* Find(std::string_view name) const;

  // Sets `gpus` and `memory_bytes`, given `cpus` and `nodes`.
  void Count(const Requests& requests, Resources& resources) const;

 private:
  std::vector<Complex> complexes_;
  std::vector<std::string> gpu_names_;
  std::vector<std::string> memory_names_;
  size_t gpu_index_;
  size_t memory_index_;
};

Amount TimeLimit(const Requests& requests);

}  // namespace batchsight::gridengine
