#include "scrapers/slurm/nodes.h"

#include <algorithm>

#include "fmt/format.h"
#include "fmt/ranges.h"
#include "scrapers/slurm/fields.h"
#include "scrapers/slurm/gpu_pools.h"
#include "scrapers/slurm/node_state.h"
#include "scrapers/slurm/outcome.h"
#include "scrapers/slurm/records.h"
#include "scrapers/text/strings.h"
#include "scrapers/text/values.h"

namespace batchsight::slurm {
namespace {

constexpr std::string_view kNodeFreeTextKeys[] = {"Reason", "Comment", "Extra"};
constexpr RecordFormat kNodeFormat = {"scontrol show node", "NodeName", "AllocTRES",
                                      "No nodes in the system", kNodeFreeTextKeys};

bool FollowsReason(std::string_view word) {
  for (const std::string_view key : {"Comment=", "Extra=", "InstanceId=", "InstanceType=",
                                     "ReservationName=", "TLSCert", "Topology="}) {
    if (word.starts_with(key)) return true;
  }
  return false;
}

// The time in "[root@1798220455]".
Instant ParseStamp(std::string_view word, const ParseContext& context) {
  const size_t at = word.rfind('@');
  if (!word.starts_with('[') || !word.ends_with(']') || at == std::string_view::npos) return {};
  return ParseInstant(word.substr(at + 1, word.size() - at - 2), context);
}

// `text` runs to the end of the record: the reason's first line, a stamp, its other lines, and then
// other keys. Whatever comes before the stamp is part of the reason, even if it looks like a key.
void ReadReason(std::string_view text, const ParseContext& context, Node& node) {
  std::vector<std::string_view> words = Words(text);
  const auto is_stamp = [&](std::string_view word) { return ParseStamp(word, context) > 0; };
  const auto first_stamp = std::ranges::find_if(words, is_stamp);
  words.erase(std::find_if(first_stamp == words.end() ? words.begin() : first_stamp, words.end(),
                           FollowsReason),
              words.end());
  if (const auto stamp = std::find_if(words.rbegin(), words.rend(), is_stamp);
      stamp != words.rend()) {
    node.reason_time = ParseStamp(*stamp, context);
    words.erase(std::prev(stamp.base()));
  }
  node.reason = fmt::to_string(fmt::join(words, " "));
}

Node ReadNode(const Record& record, const ParseContext& context) {
  Node node{
      .name = std::string(record["NodeName"]),
      .address = std::string(TextOrEmpty(record["NodeAddr"])),
      .boot_time = ParseInstant(record["BootTime"], context),
      .queues = ParseList(record["Partitions"]),
      .features = ParseList(record["AvailableFeatures"]),
      .architecture = std::string(TextOrEmpty(record["Arch"])),
      .cpus = ParseCount(record["CPUTot"]),
      .cpus_allocated = ParseCount(record["CPUAlloc"]),
      .memory_bytes = ParseBytes(record["RealMemory"], kMebibyte),
      .memory_allocated_bytes = ParseBytes(record["AllocMem"], kMebibyte),
      .memory_withheld_bytes = ParseBytes(record["MemSpecLimit"], kMebibyte),
      .memory_free_bytes = ParseBytes(record["FreeMem"], kMebibyte),
      .load1 = ParseCount(record["CPULoad"]),
      .power_watts = IfMeasured(ParseCount(record["CurrentWatts"])),
      .gpus =
          GpuPools({record["Gres"], record["GresUsed"], record["CfgTRES"], record["AllocTRES"]}),
  };
  if (const Amount effective = ParseCount(record["CPUEfctv"]);
      effective && node.cpus >= effective) {
    node.cpus_withheld = *node.cpus - *effective;
  }
  // From --exclusive=user and --exclusive=mcs.
  node.exclusive =
      !TextOrEmpty(record["Owner"]).empty() || !TextOrEmpty(record["MCS_label"]).empty();
  ReadReason(record["Reason"], context, node);
  ApplyNodeState(record["State"], node);
  return node;
}

}  // namespace

absl::StatusOr<Parsed<Node>> ParseNodes(std::string_view text, const ParseContext& context) {
  return ParseRecords<Node>(text, kNodeFormat, [&](const Record& record, Parsed<Node>&) {
    return ReadNode(record, context);
  });
}

}  // namespace batchsight::slurm
