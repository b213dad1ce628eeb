// What the cluster has to give: nodes, partitions, reservations and licences.

#include <algorithm>

#include "fmt/format.h"
#include "fmt/ranges.h"
#include "scrapers/slurm/gpu_pools.h"
#include "scrapers/slurm/gres.h"
#include "scrapers/slurm/hostlist.h"
#include "scrapers/slurm/node_state.h"
#include "scrapers/slurm/outcome.h"
#include "scrapers/slurm/partitions.h"
#include "scrapers/slurm_rest/parsers.h"
#include "scrapers/slurm_rest/reply.h"
#include "scrapers/text/strings.h"
#include "scrapers/text/values.h"

namespace batchsight::slurm_rest {
namespace {

bool HasFlag(const Json& record, std::string_view flag) {
  return std::ranges::any_of(record["flags"].Texts(), [flag](const std::string& each) {
    return EqualsIgnoreCase(each, flag);
  });
}

// In these fields 0 means that nothing is set.
Amount Mebibytes(const Json& value) {
  return value.Count() > 0 ? Times(value.Count(), kMebibyte) : std::nullopt;
}

// As scontrol spells it: "MIXED+DRAIN".
std::string NodeStateText(const Json& record, const Node& node) {
  std::vector<std::string> words = record["state"].Texts();
  std::ranges::move(record["state_flags"].Texts(), std::back_inserter(words));
  for (std::string& word : words) {
    absl::AsciiStrToUpper(&word);
    if (word == "ALLOCATED" && node.cpus_allocated > 0 && node.cpus &&
        *node.cpus_allocated < *node.cpus - node.cpus_withheld.value_or(0))
      word = "MIXED";
  }
  return fmt::to_string(fmt::join(words, "+"));
}

Node ReadNode(const Json& record) {
  const Amount load = record["cpu_load"].Count();
  Node node{
      .name = std::string(record["name"].Text()),
      .address = std::string(record["address"].Text()),
      .reason = fmt::to_string(fmt::join(Words(record["reason"].Text()), " ")),
      .reason_time = record["reason_changed_at"].Time(),
      .boot_time = record["boot_time"].Time(),
      .queues = record["partitions"].Texts(),
      .features = record["features"].Texts(),
      .architecture = std::string(record["architecture"].Text()),
      .cpus = record["cpus"].Count(),
      .cpus_allocated = record["alloc_cpus"].Count(),
      .memory_bytes = Times(record["real_memory"].Count(), kMebibyte),
      .memory_allocated_bytes = Times(record["alloc_memory"].Count(), kMebibyte),
      .memory_withheld_bytes = Mebibytes(record["specialized_memory"]),
      .memory_free_bytes = Times(record["free_mem"].Or(record["free_memory"]).Count(), kMebibyte),
      .load1 = load ? Amount(*load / 100) : std::nullopt,
      .power_watts = slurm::IfMeasured(record["energy"]["current_watts"].Count()),
      .gpus = slurm::GpuPools({record["gres"].Text(), record["gres_used"].Text(),
                               record["tres"].Text(), record["tres_used"].Text()}),
  };
  if (const Amount effective = record["effective_cpus"].Count();
      effective && node.cpus >= effective) {
    node.cpus_withheld = *node.cpus - *effective;
  }
  // Jobs without any memory show that Slurm does not allocate it here.
  if (node.cpus_allocated > 0 && node.memory_allocated_bytes == 0)
    node.memory_allocated_bytes.reset();
  node.exclusive = !record["owner"].Text().empty() || !record["mcs_label"].Text().empty();
  slurm::ApplyNodeState(NodeStateText(record, node), node);
  return node;
}

// The second spelling of each field is that of v0.0.38.
Queue ReadPartition(const Json& record) {
  const Json most = record["maximums"];
  Queue queue{
      .name = std::string(record["name"].Text()),
      .priority = record["priority"]["tier"].Or(record["priority_tier"]).Count(),
      .qos = std::string(record["qos"]["assigned"].Or(record["qos"]).Text()),
      .time_limit_seconds = Times(most["time"].Or(record["max_time_limit"]).Count(), 60),
      .default_time_limit_seconds =
          Times(record["defaults"]["time"].Or(record["default_time_limit"]).Count(), 60),
      .min_nodes_per_job = record["minimums"]["nodes"].Or(record["min nodes per job"]).Count(),
      .max_nodes_per_job = most["nodes"].Or(record["maximum_nodes_per_job"]).Count(),
      .max_cpus_per_node = most["cpus_per_node"].Or(record["maximum_cpus_per_node"]).Count(),
      .max_memory_per_node_bytes =
          Mebibytes(most["partition_memory_per_node"].Or(record["maximum_memory_per_node"])),
      .max_memory_per_cpu_bytes =
          Mebibytes(most["partition_memory_per_cpu"].Or(record["maximum_memory_per_cpu"])),
  };
  if (record["flags"]) queue.is_default = HasFlag(record, "default");
  const std::vector<std::string> state = record["partition"]["state"].Or(record["state"]).Texts();
  if (!state.empty()) slurm::ApplyPartitionState(state.front(), queue);
  return queue;
}

bool AddReservation(const Json& record, double now, Parsed<Reservation>& parsed) {
  const std::string_view name = record["name"].Text();
  if (name.empty()) return false;
  const Instant start = record["start_time"].Time();
  const Instant end = record["end_time"].Time();
  parsed.records.push_back({
      .name = std::string(name),
      .queue = std::string(record["partition"].Text()),
      .users = std::string(record["users"].Text()),
      .accounts = std::string(record["accounts"].Text()),
      .active = start && *start <= now && end > now,
      .maintenance = HasFlag(record, "maint"),
      .start_time = start,
      .end_time = end,
      .cpus =
          record["core_count"].Count() == 0 ? 0 : slurm::TresValue(record["tres"].Text(), "cpu"),
      .nodes = slurm::HostsOrWarn(record["node_list"].Text(), "reservation", name, parsed),
  });
  return true;
}

License ReadLicense(const Json& record) {
  return {.name = std::string(record["LicenseName"].Text()),
          .total = record["Total"].Count(),
          .used = record["Used"].Count(),
          .free = record["Free"].Count(),
          .reserved = record["Reserved"].Count()};
}

}  // namespace

absl::StatusOr<Parsed<Node>> ParseNodes(std::string_view reply) {
  return ParseNamed<Node>(reply, "nodes", ReadNode);
}

absl::StatusOr<Parsed<Queue>> ParsePartitions(std::string_view reply) {
  ASSIGN_OR_RETURN(const Members members, OpenReply(reply, kTresLookUp));
  return ParseNamed<Queue>(members, "partitions", ReadPartition);
}

absl::StatusOr<Parsed<Reservation>> ParseReservations(std::string_view reply,
                                                      const ParseContext& context) {
  const auto now = static_cast<double>(absl::ToUnixSeconds(context.now));
  return ParseList<Reservation>(reply, "reservations", [now](const Json& record, auto& parsed) {
    return AddReservation(record, now, parsed);
  });
}

absl::StatusOr<Parsed<License>> ParseLicenses(std::string_view reply) {
  return ParseNamed<License>(reply, "licenses", ReadLicense);
}

}  // namespace batchsight::slurm_rest
