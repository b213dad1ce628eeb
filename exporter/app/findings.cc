#include "exporter/app/findings.h"

#include <algorithm>
#include <array>
#include <iterator>

#include "exporter/app/subcommands.h"
#include "exporter/metrics/gpu_owners.h"
#include "exporter/output/terminal_text.h"
#include "exporter/polling/poller.h"
#include "exporter/snapshot/job_gaps.h"
#include "exporter/tracking/job_listing.h"
#include "fmt/format.h"
#include "scrapers/model/node_names.h"
#include "scrapers/text/repair.h"
#include "scrapers/text/strings.h"

namespace batchsight {
namespace {

using enum Finding::Level;

void AddUnreadable(const UnreadableRequests& requests, std::string_view which,
                   std::vector<Finding>& findings) {
  for (const Resource resource : kResourceKinds) {
    const JobGap& gap = requests.Of(resource);
    if (gap.jobs == 0) continue;
    findings.push_back(
        {kWarning,
         fmt::format("the request for {} of {} {} cannot be read, and has no figure ({} in all)",
                     Name(resource), which, gap.first_job, gap.jobs),
         "Report how that job was submitted."});
  }
}

void AddUnlisted(const UnlistedNodes& unlisted, std::vector<Finding>& findings) {
  if (unlisted.gap.jobs == 0) return;
  findings.push_back({kWarning,
                      fmt::format("job {} is on {}, which is not a listed node ({} in all)",
                                  unlisted.gap.first_job, unlisted.first_node, unlisted.gap.jobs),
                      "Unless that node has just come or gone, see whether the scheduler lists it "
                      "to this user, and whether two nodes share its short name."});
}

// Ganglia also knows hosts that run no jobs, so a few strangers say nothing.
void AddStrangeHosts(const std::vector<GangliaHost>& hosts, const std::vector<Node>& nodes,
                     std::vector<Finding>& findings) {
  const NodeNames names(nodes);
  const auto is_node = [&](const GangliaHost& host) {
    return !names.Find(host.host.node).empty() || !names.FindInAnyDomain(host.host.node).empty();
  };
  if (hosts.empty() || nodes.empty() || std::ranges::any_of(hosts, is_node)) return;
  findings.push_back({kWarning,
                      fmt::format("none of Ganglia's hosts, such as {}, is a listed node",
                                  hosts.front().host.node),
                      "Have gmond call them as the scheduler does, as with override_hostname."});
}

void AddUnmatched(const GpuOwners& gpus, std::vector<Finding>& findings) {
  if (gpus.unmatched.empty()) return;
  findings.push_back(
      {kWarning,
       fmt::format("job {} was given a GPU that matches no card ({} in all)",
                   gpus.unmatched.front()->id, gpus.unmatched.size()),
       "Have the scheduler name GPUs by UUID, and see whether every card is listed."});
}

Finding NodeSourceFinding(const SourceHealth& source, const absl::Status& outcome) {
  if (source.absent)
    return {kOk, fmt::format("source {} is not set up: {}", source.name, MessageOf(outcome))};
  if (!outcome.ok()) {
    return {kProblem, fmt::format("source {}: {}", source.name, MessageOf(outcome)),
            fmt::format("Fix that, or switch the source off with --no-collector.{}.", source.name)};
  }
  if (source.warning.empty()) return {kOk, fmt::format("source {} answered", source.name)};
  if (source.records_skipped == 0)
    return {kWarning, fmt::format("source {}: {}", source.name, source.warning)};
  return {kWarning, fmt::format("source {}: {} ({} records skipped)", source.name, source.warning,
                                source.records_skipped)};
}

}  // namespace

std::vector<Finding> FindGaps(const Snapshot& snapshot) {
  std::vector<Finding> findings;
  if (snapshot.jobs && snapshot.nodes)
    AddUnlisted(FindUnlistedNodes(snapshot.jobs->jobs, *snapshot.nodes), findings);
  if (snapshot.jobs) AddUnreadable(FindUnreadableRequests(snapshot.jobs->jobs), "job", findings);
  if (snapshot.unreadable_records)
    AddUnreadable(*snapshot.unreadable_records, "finished job", findings);
  if (snapshot.ganglia_hosts && snapshot.nodes)
    AddStrangeHosts(*snapshot.ganglia_hosts, *snapshot.nodes, findings);
  if (snapshot.gpus && snapshot.jobs_on_node)
    AddUnmatched(FindGpuOwners(*snapshot.gpus, *snapshot.jobs_on_node), findings);
  return findings;
}

std::vector<Finding> ExamineNode(SourceMonitor& monitor) {
  const std::vector<absl::Status> outcomes = PollOnce(monitor);
  const SourceMonitor::State state = monitor.Current();
  std::vector<Finding> findings;
  std::ranges::transform(state.health, outcomes, std::back_inserter(findings), NodeSourceFinding);
  std::ranges::move(FindGaps(state.snapshot), std::back_inserter(findings));
  return findings;
}

int PrintFindings(const std::vector<Finding>& findings) {
  constexpr size_t kMaxLineBytes = 2000;
  constexpr std::array kMarks = {"ok", "warning", "PROBLEM"};
  for (const Finding& finding : findings) {
    fmt::print("{:<8} {}\n", kMarks.at(static_cast<size_t>(finding.level)),
               PrintableLines(RepairText(finding.message, kMaxLineBytes)));
    if (!finding.remedy.empty())
      fmt::print("{:<8} {}\n", "", PrintableLines(RepairText(finding.remedy, kMaxLineBytes)));
  }
  return std::ranges::count(findings, kProblem, &Finding::level) == 0 ? 0 : kExitFailure;
}

}  // namespace batchsight
