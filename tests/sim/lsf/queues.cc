#include <fmt/format.h>

#include <numeric>
#include <vector>

#include "tests/sim/history.h"
#include "tests/sim/lsf/commands.h"

namespace batchsight::sim::lsf {
namespace {

void PrintShareHeader(std::string_view path) {
  fmt::print(
      "\nSHARE_INFO_FOR: {}\n USER/GROUP SHARES PRIORITY STARTED RESERVED CPU_TIME RUN_TIME "
      "ADJUST\n",
      path);
}

void PrintShare(std::string_view name, int shares, int64_t cpu_seconds) {
  const double priority = shares / (3 + 0.7 * static_cast<double>(cpu_seconds) / kHour);
  fmt::print("{} {} {:.3f} 0 0 {}.0 0 0.000\n", name, shares, priority, cpu_seconds);
}

void PrintShareTables(const Cluster& cluster, std::string_view queue) {
  const auto used = CpuSecondsByUser(cluster, cluster.now - 5 * kHour);
  PrintShareHeader(fmt::format("{}/", queue));
  const auto* first = used.data();
  for (const Account& account : kAccounts) {
    PrintShare(account.name, account.shares,
               std::accumulate(first, first + kUsersPerAccount, int64_t{0}));
    first += kUsersPerAccount;
  }
  for (int user = 0; user < kUsers; ++user) {
    if (user % kUsersPerAccount == 0)
      PrintShareHeader(fmt::format("{}/{}/", queue, kAccounts[user / kUsersPerAccount].name));
    PrintShare(UserName(user), 1, used[user]);
  }
}

}  // namespace

void PrintQueues(const Cluster& cluster) {
  std::vector<std::string> records;
  for (const Queue* queue : kQueues) {
    int64_t pending = 0;
    int64_t running = 0;
    for (const Job& job : cluster.jobs) {
      if (job.work->queue != queue || job.end <= cluster.now) continue;
      (job.Waits(cluster.now) ? pending : running) += int64_t{job.tasks} * job.cpus();
    }
    records.push_back(fmt::format(
        R"("QUEUE_NAME":"{}","PRIORITY":"{}","STATUS":"Open:Active","MAX":"{}","PEND":"{}","RUN":"{}","SUSP":"0")",
        queue->name, 10 * queue->priority,
        queue == &kShort ? std::to_string(32 * cluster.nodes.size()) : "-", pending, running));
  }
  PrintRecords("bqueues", records);
}

void PrintQueueDetails(const Cluster& cluster) {
  for (const Queue* queue : kQueues) {
    const bool is_default = queue == kQueues.front();
    fmt::print(
        "\nQUEUE: {}\n  -- No description provided.{}\n\nMAXIMUM LIMITS:\n RUNLIMIT\n {}.0 min\n",
        queue->name, is_default ? "  This is the default queue." : "", queue->time_limit / kMinute);
    if (is_default) PrintShareTables(cluster, queue->name);
    fmt::print("\nUSERS: all\nHOSTS: ");
    for (const Hardware* hardware : queue->hardware) {
      if (hardware != nullptr) fmt::print(" {}_hosts/", hardware->prefix);
    }
    fmt::print("\n");
  }
}

}  // namespace batchsight::sim::lsf
