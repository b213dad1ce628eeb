#include "exporter/autoscaling/report.h"
#include "exporter/metrics/counter_table.h"
#include "exporter/metrics/section.h"
#include "scrapers/model/node.h"

namespace batchsight {
namespace {

using enum CounterTable::By;

const CounterTable kEvents(kNodeEventCounter, {{"node_class"}, {"event"}}, kDetailsOnly,
                           {{"hpc_autoscaler_events_total", "Starts and stops of cloud nodes."}});

const CounterTable kTime(kNodeTimeCounters, {{"node_class"}, {"activity"}}, kDetailsOnly,
                         {
                             {"hpc_autoscaler_node_seconds_total",
                              "Time that cloud nodes have spent in each activity, except `off`."},
                             {"hpc_autoscaler_cost_total",
                              "Cost of cloud nodes while they are booting, busy or idle. Only for "
                              "node classes with an hourly price."},
                         });

const CounterTable kLostWork(
    kLostWorkCounters, {{"node_class"}}, kDetailsOnly,
    {
        {"hpc_autoscaler_lost_jobs_total", "Jobs that were running on a node when it was lost."},
        {"hpc_autoscaler_lost_cpu_seconds_total",
         "Run time multiplied by CPUs, for the jobs that were running on a node when it was lost."},
    });

CounterTable BootHistogram() {
  CounterTable table(
      kBootHistogram, {{"node_class"}}, kDetailsOnly,
      {{"hpc_autoscaler_boot_seconds",
        "Time that cloud nodes took from the event start_requested to the event ready."}});
  table.metrics.front().type = MetricType::kHistogram;
  table.bounds = kBootBounds;
  return table;
}

const CounterTable kBoots = BootHistogram();

struct Headcount {
  std::string_view node_class;
  std::string_view activity;
  double nodes;
};

const Table<Headcount> kHeadcounts(
    {{"node_class", Text(&Headcount::node_class)}, {"activity", Text(&Headcount::activity)}},
    {{.name = "hpc_autoscaler_nodes",
      .help = "Number of cloud nodes. A node that is off counts only while the scheduler lists it.",
      .combine = Combine::kSum,
      .value = Field<&Headcount::nodes>}});

const Table<CloudNode> kNodes(
    {{"node", Text(&CloudNode::name)},
     {"node_class", Text(&CloudNode::node_class)},
     {"activity", [](const CloudNode& node) { return Name(node.activity); }}},
    {{.name = "hpc_autoscaler_node_since_timestamp_seconds",
      .help =
          "The earliest time at which the cloud node is known to have had its current activity.",
      .value = Field<&CloudNode::since>}});

const Table<RecentEvent> kRecentEvents(
    {{"sequence", Text(&RecentEvent::sequence)},
     {"node", Text(&RecentEvent::node)},
     {"node_class", Text(&RecentEvent::node_class)},
     {"event", [](const RecentEvent& event) { return Name(event.event); }},
     {"reason", Text(&RecentEvent::reason)}},
    {{.name = "hpc_autoscaler_event_timestamp_seconds",
      .help =
          "The time of each of the latest events of cloud nodes. `sequence` numbers the events.",
      .value = Field<&RecentEvent::time>}});

void WriteAutoscalerSection(const View& view, Page& page) {
  const auto* report = view.snapshot.autoscaler.get();
  const auto* counters = view.snapshot.counters.get();
  // Counters that stood still through an outage would read as nothing running and nothing spent.
  if (report == nullptr || counters == nullptr || view.snapshot.nodes == nullptr) return;

  for (const CounterTable* table : {&kEvents, &kBoots, &kTime, &kLostWork})
    table->Write(*counters, page);
  page.WriteEach(kHeadcounts, [&](auto add) {
    for (const std::string& node_class : report->classes) {
      for (const std::string_view activity : kActivityNames) add({node_class, activity, 0});
    }
    for (const CloudNode& node : report->nodes) add({node.node_class, Name(node.activity), 1});
  });
  page.Write(kNodes, report->nodes);
  page.Write(kRecentEvents, report->events);
}

}  // namespace

Section AutoscalerSection() {
  return {"Autoscaler",
          "For clusters with [cloud nodes](autoscaler.md).\n\n"
          "- `event`: `start_requested`, `ready`, `start_failed`, `stop_requested`, `stopped`, "
          "`lost`.\n"
          "- `activity`: `off`, `booting`, `busy`, `idle`, `stopping`, `unavailable`.",
          {&kEvents, &kBoots, &kTime, &kLostWork, &kHeadcounts, &kNodes, &kRecentEvents},
          WriteAutoscalerSection};
}

}  // namespace batchsight
