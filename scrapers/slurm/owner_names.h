#pragma once

#include <vector>

#include "scrapers/io/site.h"
#include "scrapers/model/job.h"

namespace batchsight::slurm {

// Replaces numeric users and groups with their names, asking once for each.
void ResolveOwnerNames(std::vector<Job>& jobs, Site& site);

}  // namespace batchsight::slurm
