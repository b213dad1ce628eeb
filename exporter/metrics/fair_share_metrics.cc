#include "exporter/metrics/section.h"
#include "scrapers/model/share.h"

namespace batchsight {
namespace {

const Table<Share> kShares(
    {{"account", Text(&Share::account), "account"},
     {"user", Text(&Share::user), "user"},
     {"parent", Text(&Share::parent), "account"},
     {"queue", Text(&Share::queue)}},
    {
        {.name = "hpc_fairshare_depth",
         .help = "How many levels the entry is below the root of the fair-share tree.",
         .value = Field<&Share::depth>},
        {.name = "hpc_fairshare_shares",
         .help = "Shares assigned to the account or user. Absent if it uses its parent's shares.",
         .value = Field<&Share::shares>},
        {.name = "hpc_fairshare_share_ratio",
         .help = "Shares of the account or user, as the scheduler normalises them.",
         .value = Field<&Share::share_ratio>},
        {.name = "hpc_fairshare_usage_seconds",
         .help = "Fair-share usage, in which older usage counts less (decay). Do not use it for "
                 "billing.",
         .value = Field<&Share::usage_seconds>},
        {.name = "hpc_fairshare_usage_ratio",
         .help = "Decayed usage, as a share of the whole cluster's decayed usage.",
         .value = Field<&Share::usage_ratio>},
        {.name = "hpc_fairshare_effective_usage_ratio",
         .help = "The usage that the scheduler compares with hpc_fairshare_share_ratio.",
         .value = Field<&Share::effective_usage_ratio>},
        {.name = "hpc_fairshare_factor",
         .help = "The fair-share factor in job priority. A higher value gives a higher priority.",
         .value = Field<&Share::factor>},
        {.name = "hpc_fairshare_level_factor",
         .help = "Shares divided by usage, among the entries with the same parent. +Inf if there "
                 "is no usage.",
         .value = Field<&Share::level_factor>},
    });

void WriteFairShareSection(const View& view, Page& page) {
  const std::vector<Share>* shares = view.snapshot.shares.get();
  if (shares == nullptr) return;
  // Without names, one user's figures would pass for those of all.
  const bool with_users = !view.options.labels.dropped.contains("user");
  const bool with_accounts = !view.options.labels.dropped.contains("account");
  page.WriteEach(kShares, [&](auto add) {
    for (const Share& share : *shares) {
      if ((with_users || share.user.empty()) && (with_accounts || share.account.empty()))
        add(share);
    }
  });
}

}  // namespace

Section FairShareSection() {
  return {"Fair share",
          "There is one entry for each account and user in the fair-share tree. An account has no "
          "`user` label. To see one level, filter by `parent`.",
          {&kShares},
          WriteFairShareSection};
}

}  // namespace batchsight
