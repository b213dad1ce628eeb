#include "exporter/metrics/section.h"
#include "scrapers/model/host.h"

namespace batchsight {
namespace {

using enum MetricType;

template <typename Part>
struct OnHost {
  std::string_view node;
  const Part* part;
};

template <typename Part>
std::vector<Label<OnHost<Part>>> NodeAnd(std::string_view label, std::string Part::*name) {
  return {
      {"node", Text(&OnHost<Part>::node)},
      {label, [name](const OnHost<Part>& item) -> std::string_view { return item.part->*name; }}};
}

template <auto kMember, typename Part>
Amount Of(const OnHost<Part>& item) {
  return item.part->*kMember;
}

const Table<Host> kHostInfo({{"node", Text(&Host::node)},
                             {"os", Text(&Host::os)},
                             {"release", Text(&Host::os_release)},
                             {"machine", Text(&Host::machine)}},
                            {{.name = "hpc_host_info", .help = "1 for each host.", .value = One}});

const Table<Host> kHosts(
    {{"node", Text(&Host::node)}},
    {
        {.name = "hpc_host_boot_timestamp_seconds",
         .help = "When the host booted.",
         .value = Field<&Host::boot_time>},
        {.name = "hpc_host_cpus", .help = "Logical CPUs online.", .value = Field<&Host::cpus>},
        {.name = "hpc_host_cpu_hertz",
         .help = "Highest clock rate of the CPUs.",
         .value = Field<&Host::cpu_hertz>},
        {.name = "hpc_host_load1", .help = "1-minute load average.", .value = Field<&Host::load1>},
        {.name = "hpc_host_load5", .help = "5-minute load average.", .value = Field<&Host::load5>},
        {.name = "hpc_host_load15",
         .help = "15-minute load average.",
         .value = Field<&Host::load15>},
        {.name = "hpc_host_processes",
         .help = "Number of processes and threads on the host.",
         .value = Field<&Host::processes>},
        {.name = "hpc_host_processes_running",
         .help = "Processes and threads that are running or waiting for a CPU.",
         .value = Field<&Host::processes_running>},
        {.name = "hpc_host_memory_bytes",
         .help = "Total memory that the kernel can use.",
         .value = Field<&Host::memory_bytes>},
        {.name = "hpc_host_memory_free_bytes",
         .help = "Memory that is not in use, not even as cache.",
         .value = Field<&Host::memory_free_bytes>},
        {.name = "hpc_host_memory_available_bytes",
         .help = "The kernel's estimate of the memory that new processes can use without swapping.",
         .value = Field<&Host::memory_available_bytes>},
        {.name = "hpc_host_memory_buffers_bytes",
         .help = "Memory used as buffers for block devices.",
         .value = Field<&Host::memory_buffers_bytes>},
        {.name = "hpc_host_memory_cached_bytes",
         .help = "Memory used as page cache, including shared memory.",
         .value = Field<&Host::memory_cached_bytes>},
        {.name = "hpc_host_memory_shared_bytes",
         .help = "Memory used as shared memory and by tmpfs.",
         .value = Field<&Host::memory_shared_bytes>},
        {.name = "hpc_host_swap_bytes",
         .help = "Total swap space.",
         .value = Field<&Host::swap_bytes>},
        {.name = "hpc_host_swap_free_bytes",
         .help = "Unused swap space.",
         .value = Field<&Host::swap_free_bytes>},
        {.name = "hpc_host_filesystem_fullest_ratio",
         .help = "Used share of the fullest local file system. From gmond only.",
         .value = Field<&Host::fullest_filesystem_ratio>},
    });

const Table<OnHost<CpuMode>> kCpuModes(
    NodeAnd("mode", &CpuMode::name),
    {
        {.name = "hpc_host_cpu_seconds_total",
         .help = "Time that all CPUs together spent in the mode.",
         .type = kCounter,
         .value = Of<&CpuMode::seconds>},
        {.name = "hpc_host_cpu_ratio",
         .help = "Share of all CPUs' time spent in the mode. From gmond only.",
         .value = Of<&CpuMode::ratio>},
    });

const Table<OnHost<Link>> kNetwork(
    NodeAnd("device", &Link::name),
    {
        {.name = "hpc_host_network_received_bytes_total",
         .help = "Bytes received on a physical interface.",
         .type = kCounter,
         .value = Of<&Link::received_bytes>},
        {.name = "hpc_host_network_sent_bytes_total",
         .help = "Bytes sent on a physical interface.",
         .type = kCounter,
         .value = Of<&Link::sent_bytes>},
        {.name = "hpc_host_network_received_packets_total",
         .help = "Packets received on a physical interface.",
         .type = kCounter,
         .value = Of<&Link::received_packets>},
        {.name = "hpc_host_network_sent_packets_total",
         .help = "Packets sent on a physical interface.",
         .type = kCounter,
         .value = Of<&Link::sent_packets>},
        {.name = "hpc_host_network_errors_total",
         .help = "Receive and send errors on a physical interface.",
         .type = kCounter,
         .value = Of<&Link::errors>},
        {.name = "hpc_host_network_received_bytes_per_second",
         .help = "Bytes received on all interfaces. From gmond only.",
         .value = Of<&Link::received_bytes_per_second>},
        {.name = "hpc_host_network_sent_bytes_per_second",
         .help = "Bytes sent on all interfaces. From gmond only.",
         .value = Of<&Link::sent_bytes_per_second>},
        {.name = "hpc_host_network_received_packets_per_second",
         .help = "Packets received on all interfaces. From gmond only.",
         .value = Of<&Link::received_packets_per_second>},
        {.name = "hpc_host_network_sent_packets_per_second",
         .help = "Packets sent on all interfaces. From gmond only.",
         .value = Of<&Link::sent_packets_per_second>},
    });

const Table<OnHost<Link>> kInfiniband(
    NodeAnd("port", &Link::name),
    {
        {.name = "hpc_host_infiniband_received_bytes_total",
         .help = "Bytes received on an InfiniBand, Omni-Path or RoCE port, RDMA included.",
         .type = kCounter,
         .value = Of<&Link::received_bytes>},
        {.name = "hpc_host_infiniband_sent_bytes_total",
         .help = "Bytes sent on an InfiniBand, Omni-Path or RoCE port, RDMA included.",
         .type = kCounter,
         .value = Of<&Link::sent_bytes>},
        {.name = "hpc_host_infiniband_errors_total",
         .help = "Sum of the port's symbol errors, receive errors and link failures.",
         .type = kCounter,
         .value = Of<&Link::errors>},
        {.name = "hpc_host_infiniband_speed_bytes_per_second",
         .help = "Link speed of the port, while it is active.",
         .value = Of<&Link::speed_bytes_per_second>},
        {.name = "hpc_host_infiniband_active",
         .help = "1 if the port is active, else 0.",
         .value = Of<&Link::active>},
    });

const Table<OnHost<Disk>> kDisks(
    NodeAnd("device", &Disk::name),
    {
        {.name = "hpc_host_disk_read_bytes_total",
         .help = "Bytes read from a physical disk.",
         .type = kCounter,
         .value = Of<&Disk::read_bytes>},
        {.name = "hpc_host_disk_written_bytes_total",
         .help = "Bytes written to a physical disk.",
         .type = kCounter,
         .value = Of<&Disk::written_bytes>},
        {.name = "hpc_host_disk_busy_seconds_total",
         .help = "Time during which the disk had requests in progress.",
         .type = kCounter,
         .value = Of<&Disk::busy_seconds>},
    });

const Table<OnHost<Filesystem>> kFilesystems(
    NodeAnd("mountpoint", &Filesystem::mountpoint),
    {
        {.name = "hpc_host_filesystem_bytes",
         .help = "Size of a local file system. From gmond, the sum of all local file systems.",
         .value = Of<&Filesystem::size_bytes>},
        {.name = "hpc_host_filesystem_available_bytes",
         .help = "Free space in the file system that users other than root can use.",
         .value = Of<&Filesystem::available_bytes>},
    });

template <typename Part>
void WriteParts(Page& page, const Table<OnHost<Part>>& table, const std::vector<Host>& hosts,
                std::vector<Part> Host::*parts) {
  page.WriteEach(table, [&](auto add) {
    for (const Host& host : hosts) {
      for (const Part& part : host.*parts) add({host.node, &part});
    }
  });
}

void WriteHostSection(const View& view, Page& page) {
  const auto* hosts = view.snapshot.hosts.get();
  if (hosts) {
    page.Write(kHostInfo, *hosts);
    page.Write(kHosts, *hosts);
    WriteParts(page, kCpuModes, *hosts, &Host::cpu_modes);
    WriteParts(page, kNetwork, *hosts, &Host::network);
    WriteParts(page, kInfiniband, *hosts, &Host::infiniband);
    WriteParts(page, kDisks, *hosts, &Host::disks);
  }
  if (const auto* own = view.snapshot.filesystems.get()) {
    WriteParts(page, kFilesystems, {Host{.filesystems = *own}}, &Host::filesystems);
  } else if (hosts) {
    WriteParts(page, kFilesystems, *hosts, &Host::filesystems);
  }
}

}  // namespace

Section HostSection() {
  return {"Hosts",
          "These metrics come from the [node role](node.md), or from gmond through the cluster "
          "role. In the node role, the `node` label comes from `--node` or from the scrape target.",
          {&kHostInfo, &kHosts, &kCpuModes, &kNetwork, &kInfiniband, &kDisks, &kFilesystems},
          WriteHostSection};
}

}  // namespace batchsight
