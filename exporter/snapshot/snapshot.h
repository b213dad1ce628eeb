#pragma once

#include <memory>
#include <vector>

#include "scrapers/source/records.h"

namespace batchsight {

struct AccountingSummary;
struct AutoscalerReport;
struct CounterRow;
struct JobListing;
struct UnreadableRequests;

// Of the latest reading from Prometheus.
struct EvidenceStatus {
  size_t nodes = 0;  // Those that reported on jobs or on GPUs.
};

template <typename Record>
using SharedList = std::shared_ptr<const std::vector<Record>>;

// All that is known at one moment. Null means unknown, which is not the same as an empty list.
// Nothing that it points to ever changes, so a copy is cheap and any thread may read it.
struct Snapshot {
  // With only these records, for a source whose readings pass through no stage.
  static Snapshot Of(Records records);

  // Takes over what `part` knows.
  void Merge(const Snapshot& part);

  std::shared_ptr<const JobListing> jobs;
  SharedList<Node> nodes;
  SharedList<Queue> queues;
  SharedList<Owner> owners;  // As configured, with or without jobs. Each has one field set.
  SharedList<Reservation> reservations;
  SharedList<License> licenses;
  SharedList<ResourceQuota> resource_quotas;
  SharedList<Share> shares;
  SharedList<Allocation> allocations;
  SharedList<LimitHolder> limits;
  SharedList<JobPriority> priorities;
  SharedList<SchedulerStats> scheduler_stats;
  SharedList<GangliaHost> ganglia_hosts;
  std::vector<SharedList<DiskUsage>> disks;  // A list for each file system.
  std::shared_ptr<const AccountingSummary> accounting;
  std::shared_ptr<const UnreadableRequests> unreadable_records;  // Of accounting, since the start.

  std::shared_ptr<const EvidenceStatus> evidence;

  // As last committed to the ledger.
  SharedList<CounterRow> counters;
  std::shared_ptr<const AutoscalerReport> autoscaler;
  // The first listing adds all that its jobs have used so far, which must not look like a rise.
  bool usage_awaits_jobs = false;

  // In the node role.
  SharedList<Host> hosts;
  SharedList<Filesystem> filesystems;
  SharedList<EnergyMeter> meters;
  SharedList<SharedStorage> shared_storage;
  SharedList<Gpu> gpus;
  SharedList<XidErrors> xid_errors;
  SharedList<JobOnNode> jobs_on_node;
};

}  // namespace batchsight
