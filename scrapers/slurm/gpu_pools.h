#pragma once

#include <string_view>
#include <vector>

#include "scrapers/model/node.h"

namespace batchsight::slurm {

// What Slurm says of one node's generic resources.
struct NodeGres {
  std::string_view configured;
  std::string_view used;  // Empty where the reply leaves it out.
  std::string_view configured_tres;
  std::string_view allocated_tres;
};

// One pool for each model. Use that cannot be told apart by model is unknown. The shard fields are
// set only where shards are configured.
std::vector<GpuPool> GpuPools(const NodeGres& node);

}  // namespace batchsight::slurm
