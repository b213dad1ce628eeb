#include "exporter/tracking/node_reports.h"

#include <algorithm>

#include "re2/re2.h"

namespace batchsight {
namespace {

void SetCapacity(const Node& node, NodeReports::Report& report) {
  report.is_open = node.state == NodeState::kUp && node.power == Power::kOn && !node.reserved;
  report.is_exclusive = node.exclusive;
  report.cpus = std::max(0.0, node.cpus.value_or(0) - node.cpus_withheld.value_or(0));
  if (node.exclusive) return;
  report.free_cpus = std::max(0.0, report.cpus - node.cpus_allocated.value_or(report.cpus) -
                                       node.cpus_reserved.value_or(0));
  for (const GpuPool& pool : node.gpus) {
    const double total = pool.total.value_or(0);
    report.free_gpus +=
        std::max(0.0, total - pool.allocated.value_or(total) - pool.shared.value_or(0));
  }
}

}  // namespace

void NodeReports::Note(const std::vector<Node>& nodes, double now) {
  static const LazyRE2 kMigProfile = {R"(\dg\.\d+gb)"};
  reports_.clear();
  queue_sets_.clear();
  has_watts_ = false;
  absl::flat_hash_map<std::vector<std::string>, uint32_t> set_places;
  absl::flat_hash_map<ShortText, bool> has_mig;
  for (const Node& node : nodes) {
    // A dead node's load may be shown as 0.
    const bool is_silent = node.state == NodeState::kDown || node.state == NodeState::kUnknown ||
                           node.power != Power::kOn;
    std::string models;
    for (const GpuPool& pool : node.gpus) models.append(pool.model).push_back(' ');
    const auto [known, is_new] = has_mig.try_emplace(models);
    if (is_new) known->second = RE2::PartialMatch(models, *kMigProfile);
    Report report{is_silent,           known->second,
                  !node.gpus.empty(),  is_silent ? Amount() : node.load1,
                  node.cpus_allocated, models};
    SetCapacity(node, report);
    const auto [set, is_new_set] =
        set_places.try_emplace(node.queues, static_cast<uint32_t>(queue_sets_.size()));
    if (is_new_set) queue_sets_.push_back(node.queues);
    report.queues = set->second;
    if (!is_silent) report.watts = node.power_watts;
    has_watts_ |= report.watts.has_value();
    reports_.emplace(node.name, std::move(report));
  }
  time_ = now;
}

bool NodeReports::IsCurrent(double now) const {
  constexpr double kListingLasts = 900;
  return time_ >= now - kListingLasts;
}

const NodeReports::Report& NodeReports::Of(std::string_view node) const {
  static const Report kUnlisted;
  const auto found = reports_.find(absl::string_view(node.data(), node.size()));
  return found == reports_.end() ? kUnlisted : found->second;
}

void NodeReports::Fill(const Job& job, double window, UsageEvidence& evidence) const {
  constexpr double kLoadLasts = 0.5;     // As a share of the window.
  constexpr double kLeastOwnLoad = 0.5;  // A node's own services cause less.
  const bool is_fresh = !job.nodes.empty() && time_ >= evidence.now - kLoadLasts * window;
  if (is_fresh) evidence.load = evidence.own_load = 0;
  for (const std::string& name : job.nodes) {
    const Report& report = Of(name);
    evidence.node_is_silent |= report.is_silent;
    if (!report.load) evidence.load.reset();
    if (!report.load || !is_fresh) continue;
    if (evidence.load) *evidence.load += *report.load;
    const double share = job.resources.cpus.value_or(0) / static_cast<double>(job.nodes.size());
    const double own = *report.load - std::max(0.0, report.cpus_allocated.value_or(0) - share);
    if (own >= kLeastOwnLoad) *evidence.own_load += own;
  }
}

bool NodeReports::LacksGpus(const std::string& node) const { return !Of(node).has_gpus; }

bool NodeReports::BelievesGpuSample(const Job& job, const UsageSample& sample) {
  if (!sample.gpus_busy) return false;
  return std::ranges::all_of(job.nodes, [&](const std::string& node) {
    const Report& report = Of(node);
    if (sample.gpus_busy > 0) measured_models_.insert(report.gpu_models);
    return !report.has_mig && measured_models_.contains(report.gpu_models);
  });
}

}  // namespace batchsight
