#include "exporter/report/job_groups.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "absl/strings/ascii.h"
#include "exporter/accounting/job_store.h"
#include "exporter/accounting/usage_recorder.h"
#include "fmt/format.h"

namespace batchsight {
namespace {

constexpr double kCpusForAGpu = 10;
constexpr double kBytesForACpu = 10 * kGibibyte;

std::string GroupKey(const FinishedJob& job, OwnerId owner) {
  const Resources& held = job.resources;
  std::string key = fmt::format("{} {} {} {} {} {} ", owner, held.cpus.value_or(0),
                                held.gpus.value_or(0), held.memory_bytes.value_or(0),
                                held.nodes.value_or(0), job.time_limit_seconds.value_or(0));
  for (const char letter : job.name) {
    if (!absl::ascii_isdigit(static_cast<unsigned char>(letter))) key += letter;
  }
  return key;
}

}  // namespace

void JobWaste::Add(const JobWaste& other) {
  for (const auto member :
       {&JobWaste::cpu_seconds, &JobWaste::gpu_seconds, &JobWaste::memory_byte_seconds}) {
    AddTo({&(this->*member), 1}, {&(other.*member), 1});
  }
}

double JobWaste::Weight() const {
  return cpu_seconds.value_or(0) + kCpusForAGpu * gpu_seconds.value_or(0) +
         memory_byte_seconds.value_or(0) / kBytesForACpu;
}

std::optional<JobWaste> CountedWaste(const FinishedJob& job, const ExceptionRules& rules) {
  const auto is_exempt = [&](std::string_view exception) {
    return rules.Exempts(job.owner, job.name, exception);
  };
  const bool counts_cpus =
      !is_exempt(kIdle) && !is_exempt(kLowEfficiency) && !is_exempt(kVeryLowEfficiency);
  const bool counts_gpus = job.resources.gpus > 0 && !is_exempt(kIdleGpu);
  if (!counts_cpus && !counts_gpus) return std::nullopt;
  Usage usage;
  SetMeasuredUsage(job, {}, usage);
  JobWaste waste;
  if (counts_cpus) waste = {usage[kCpuWasted], std::nullopt, WastedMemory(job)};
  if (counts_gpus) waste.gpu_seconds = usage[kGpuWasted];
  return waste;
}

void ForEachEnded(const ReadTransaction& transaction, const ReportRequest& request,
                  const VisitEnded& visit) {
  const bool has_parts = HasParts(transaction.database);
  ForEachStored(transaction, request.from.value_or(0), request.to.value_or(HUGE_VAL),
                [&](const StoredRecord& record) {
                  if (!record.job.part.empty() || !Matches(record.job.owner, request.match)) return;
                  if (has_parts) return visit(WithParts(transaction, record.job), record.owner);
                  visit(record.job, record.owner);
                });
}

void JobGroups::Add(const FinishedJob& job, OwnerId owner, const JobWaste& waste) {
  if (!job.start_time) return;
  std::string key = GroupKey(job, owner);
  auto entry = groups_.find(key);
  if (entry == groups_.end()) {
    if (is_recounting_) return;
    if (groups_.size() >= capacity_) ForgetLighterHalf();
    entry = groups_.try_emplace(std::move(key)).first;
  }
  JobGroup& group = entry->second;
  group.is_one_array &=
      !job.array_id.empty() && (group.attempts == 0 || group.array_id == job.array_id);
  group.owner = owner;
  group.id = job.id;
  group.array_id = job.array_id;
  group.name = job.name;
  ++group.attempts;
  group.waste.Add(waste);
  const Amount held = Product(job.resources.cpus, RunSeconds(job));
  if (held && job.cpu_seconds) {
    AddTo({&group.cpu_used_seconds, 1}, {&job.cpu_seconds, 1});
    AddTo({&group.cpu_measured_seconds, 1}, {&held, 1});
  }
  group.needs.Add(job);
}

void JobGroups::ForgetLighterHalf() {
  std::vector<std::pair<double, std::string>> ranked;
  ranked.reserve(groups_.size());
  for (const auto& [key, group] : groups_) ranked.emplace_back(group.waste.Weight(), key);
  const auto middle = ranked.begin() + std::ssize(ranked) / 2;
  std::nth_element(ranked.begin(), middle, ranked.end());
  for (auto each = ranked.begin(); each != middle; ++each) groups_.erase(each->second);
  has_forgotten_ = true;
}

void JobGroups::BeginRecount() {
  for (auto& [key, group] : groups_) group = {};
  is_recounting_ = true;
}

std::vector<JobGroup> JobGroups::Heaviest(size_t count) const {
  std::vector<const JobGroup*> ranked;
  for (const auto& [key, group] : groups_) {
    if (group.waste.Weight() > 0) ranked.push_back(&group);
  }
  std::sort(ranked.begin(), ranked.end(), [](const JobGroup* a, const JobGroup* b) {
    return std::tuple(b->waste.Weight(), a->id) < std::tuple(a->waste.Weight(), b->id);
  });
  std::vector<JobGroup> heaviest;
  for (size_t i = 0; i < std::min(count, ranked.size()); ++i) heaviest.push_back(*ranked[i]);
  return heaviest;
}

}  // namespace batchsight
