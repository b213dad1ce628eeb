#include "exporter/accounting/wait_store.h"

#include <algorithm>
#include <utility>

#include "exporter/accounting/job_store.h"
#include "exporter/accounting/measures.h"

namespace batchsight {
namespace {

constexpr double kRecentWaitSeconds = 30 * kDay;
constexpr int kMostWaitsRead = 50'000;

}  // namespace

WaitsByQueue RecentWaits(const ReadTransaction& transaction) {
  WaitsByQueue waits;
  const Instant newest = LastEndUntil(transaction.database, transaction.now + kDay);
  if (!newest) return waits;
  std::map<std::string_view, uint32_t> users;
  std::map<std::pair<OwnerId, std::string>, size_t>
      arrays;  // Each one's place in its queue's list.
  // No condition but the key's, so that the limit bounds what is read.
  Rows rows = transaction.database.Query(
      "SELECT owner, part, array_id, max(submit_time, ifnull(eligible_time, 0)), start_time, cpus, "
      "gpus, memory_bytes, time_limit_seconds FROM finished_jobs WHERE end_time BETWEEN ? AND ? "
      "ORDER BY end_time DESC LIMIT ?",
      *newest - kRecentWaitSeconds, *newest, kMostWaitsRead);
  while (rows.Next()) {
    const double since = rows.Number(3).value_or(0);
    const double start = rows.Number(4).value_or(0);
    if (!rows.Text(1).empty() || since == 0 || start == 0) continue;
    const OwnerId id = rows.Integer(0);
    const Owner& owner = *transaction.owners.Get(id);
    const PastWait wait{{rows.Number(5), rows.Number(6), rows.Number(7), rows.Number(8)},
                        std::max(0.0, start - since),
                        users.try_emplace(owner.user, users.size()).first->second};
    std::vector<PastWait>& list = waits[owner.queue];
    const std::string_view array = rows.Text(2);
    const size_t place =
        array.empty() ? list.size()
                      : arrays.try_emplace({id, std::string(array)}, list.size()).first->second;
    if (place == list.size()) {
      list.push_back(wait);
    } else if (wait.seconds < list[place].seconds) {
      list[place] = wait;
    }
  }
  return waits;
}

}  // namespace batchsight
