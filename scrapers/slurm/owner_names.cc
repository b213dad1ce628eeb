#include "scrapers/slurm/owner_names.h"

#include "absl/container/flat_hash_map.h"

namespace batchsight::slurm {
namespace {

void ResolveIds(std::vector<Job>& jobs, std::string Owner::*field, Site& site,
                std::string (Site::*look_up)(std::string_view)) {
  absl::flat_hash_map<std::string, std::string> names;
  for (Job& job : jobs) {
    const auto [name, is_new] = names.try_emplace(job.owner.*field);
    if (is_new) name->second = (site.*look_up)(name->first);
    job.owner.*field = name->second;
  }
}

}  // namespace

void ResolveOwnerNames(std::vector<Job>& jobs, Site& site) {
  ResolveIds(jobs, &Owner::user, site, &Site::UserName);
  ResolveIds(jobs, &Owner::group, site, &Site::GroupName);
}

}  // namespace batchsight::slurm
