// The controller's figures: fair share, and its own work.

#include <limits>

#include "absl/container/flat_hash_map.h"
#include "scrapers/slurm_rest/parsers.h"
#include "scrapers/slurm_rest/reply.h"

namespace batchsight::slurm_rest {
namespace {

Amount Ratio(const Json& value) { return value.Count() <= 1 ? value.Count() : std::nullopt; }

Amount Seconds(const Json& microseconds) {
  const Amount count = microseconds.Count();
  return count ? Amount(*count / 1e6) : std::nullopt;
}

Share ReadShare(const Json& record) {
  const Json level = record["fairshare"]["level"];
  Share share{
      .account = std::string(record["name"].Text()),
      .parent = std::string(record["parent"].Text()),
      .queue = std::string(record["partition"].Text()),
      .shares = record["shares"].Count(),
      .share_ratio = Ratio(record["shares_normalized"]),
      .usage_seconds = record["usage"].Count(),
      .usage_ratio = Ratio(record["usage_normalized"]),
      .effective_usage_ratio = Ratio(record["effective_usage"]),
      .factor = Ratio(record["fairshare"]["factor"]),
      .level_factor = level.IsInfinite() ? std::numeric_limits<double>::infinity() : level.Count(),
  };
  // What "parent" is, in place of a number of shares.
  if (share.shares == std::numeric_limits<int32_t>::max()) share.shares.reset();
  const std::vector<std::string> type = record["type"].Texts();
  if (!type.empty() && type.front() == "USER") {
    share.user = std::exchange(share.account, share.parent);
  } else if (share.factor == 0) {
    share.factor.reset();  // Fair Tree ranks only users.
  }
  return share;
}

CycleStats ReadMainCycle(const Json& stats) {
  CycleStats cycle{.name = "main", .cycles = stats["schedule_cycle_total"].Count()};
  // The zeros of a loop that has not run measure nothing.
  if (cycle.cycles == 0) return cycle;
  cycle.last_seconds = Seconds(stats["schedule_cycle_last"]);
  cycle.mean_seconds = Seconds(stats["schedule_cycle_mean"]);
  cycle.max_seconds = Seconds(stats["schedule_cycle_max"]);
  cycle.mean_depth = stats["schedule_cycle_mean_depth"].Count();
  cycle.queue_length = stats["schedule_queue_length"].Count();
  return cycle;
}

CycleStats ReadBackfillCycle(const Json& stats) {
  CycleStats cycle{.name = "backfill",
                   .cycles = stats["bf_cycle_counter"].Count(),
                   .last_time = stats["bf_when_last_cycle"].Time()};
  if (cycle.cycles == 0) return cycle;
  cycle.last_seconds = Seconds(stats["bf_cycle_last"]);
  cycle.mean_seconds = Seconds(stats["bf_cycle_mean"]);
  cycle.max_seconds = Seconds(stats["bf_cycle_max"]);
  cycle.last_depth = stats["bf_last_depth"].Count();
  cycle.mean_depth = stats["bf_depth_mean"].Count();
  cycle.queue_length = stats["bf_queue_len"].Count();
  return cycle;
}

// Rows of one name are added up: Slurm calls every user that it cannot look up "nobody".
std::vector<RpcStats> ReadRpcs(const Json& rows, std::string_view name_key,
                               Parsed<SchedulerStats>& parsed) {
  std::vector<RpcStats> rpcs;
  absl::flat_hash_map<std::string, size_t> positions;
  for (const Json& row : rows.Items()) {
    const std::string name =
        row[name_key].Text().empty() ? row["user_id"].Id() : std::string(row[name_key].Text());
    const Amount count = row["count"].Count();
    const Amount seconds = Seconds(row["total_time"]);
    if (name.empty() || !count || !seconds) {
      parsed.Skip("a row of slurmrestd's RPC statistics is incomplete");
      continue;
    }
    const auto [position, is_new] = positions.try_emplace(name, rpcs.size());
    if (is_new) rpcs.push_back({.name = name});
    rpcs[position->second].count += *count;
    rpcs[position->second].seconds += *seconds;
  }
  return rpcs;
}

}  // namespace

absl::StatusOr<Parsed<Share>> ParseShares(std::string_view reply) {
  ASSIGN_OR_RETURN(const Members outer, OpenReply(reply));
  ASSIGN_OR_RETURN(const Members inner, SplitObject(Member(outer, "shares")));
  absl::flat_hash_map<std::string, int> depths;  // Parents come before their children.
  return ParseList<Share>(inner, "shares", [&](const Json& record, Parsed<Share>& parsed) {
    Share share = ReadShare(record);
    if (share.account.empty()) return false;
    if (!share.parent.empty()) share.depth = depths[share.parent] + 1;
    if (share.user.empty()) depths[share.account] = share.depth;
    parsed.records.push_back(std::move(share));
    return true;
  });
}

absl::StatusOr<Parsed<SchedulerStats>> ParseDiagnostics(std::string_view reply) {
  ASSIGN_OR_RETURN(const Members members, OpenReply(reply));
  JsonParser parser;
  const Json stats = parser.Parse(Member(members, "statistics"));
  if (!stats["server_thread_count"])
    return absl::DataLossError("the reply of slurmrestd has no statistics");
  Parsed<SchedulerStats> parsed;
  parsed.records.push_back({
      .reset_time = stats["req_time_start"].Time(),
      .threads = stats["server_thread_count"].Count(),
      .agent_queue = stats["agent_queue_size"].Count(),
      .accounting_backlog = stats["dbd_agent_queue_size"].Count(),
      .jobs_submitted = stats["jobs_submitted"].Count(),
      .jobs_started = stats["jobs_started"].Count(),
      .jobs_completed = stats["jobs_completed"].Count(),
      .jobs_cancelled = stats["jobs_canceled"].Count(),
      .jobs_failed = stats["jobs_failed"].Count(),
      .jobs_backfilled = stats["bf_last_backfilled_jobs"].Count(),
      .cycles = {ReadMainCycle(stats), ReadBackfillCycle(stats)},
      .rpcs_by_type = ReadRpcs(stats["rpcs_by_message_type"], "message_type", parsed),
      .rpcs_by_user = ReadRpcs(stats["rpcs_by_user"], "user", parsed),
  });
  return parsed;
}

}  // namespace batchsight::slurm_rest
