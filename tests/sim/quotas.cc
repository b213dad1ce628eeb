#include "tests/sim/quotas.h"

#include <fmt/format.h>

#include <map>
#include <string>

namespace batchsight::sim {

void PrintQuotas(const Cluster& cluster, bool of_groups) {
  constexpr int64_t kUserKib = int64_t{2} << 30;
  constexpr int64_t kUserFiles = 1'000'000;
  constexpr int64_t kKibAFile = 3000;
  const int64_t scale = of_groups ? 4 : 1;
  // Files pile up for a month, and are then cleared out.
  const double piled = static_cast<double>(cluster.now % (30 * kDay)) / (30 * kDay);

  std::map<std::string, int64_t> used;
  for (int user = 0; user < kUsers; ++user) {
    const double habit =
        cluster.layout.dice.For(-user).Between(0.5, 1) / (1 + user % kUsersPerAccount);
    used[of_groups ? std::string(kAccounts[user / kUsersPerAccount].group) : UserName(user)] +=
        static_cast<int64_t>(kUserKib * habit * (0.8 + 0.3 * piled));
  }
  fmt::print(
      "*** Report for {} quotas on device /dev/sdb1\n"
      "Block grace time: 7days; Inode grace time: 7days\n"
      "                        Block limits                File limits\n"
      "{:<12}used    soft    hard  grace    used  soft  hard  grace\n{:-<70}\n",
      of_groups ? "group" : "user", of_groups ? "Group" : "User", "");
  for (const auto& [owner, kib] : used) {
    const int64_t soft = kUserKib * scale;
    fmt::print("{:<9} {}- {} {} {} 0 {} {} {} 0\n", owner, kib > soft ? '+' : '-', kib, soft,
               soft * 5 / 4, kib / kKibAFile, kUserFiles * scale, kUserFiles * scale * 5 / 4);
  }
}

}  // namespace batchsight::sim
