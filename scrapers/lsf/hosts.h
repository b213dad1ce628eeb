#pragma once

#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "scrapers/model/node.h"
#include "scrapers/model/parsed.h"

namespace batchsight::lsf {

// `bhosts -o ... -json`.
absl::StatusOr<Parsed<Node>> ParseBhosts(std::string_view text);

// Each adds what one more command says, and on failure changes nothing.
absl::Status AddLoad(std::string_view lsload, std::vector<Node>& nodes);
absl::Status AddHardware(std::string_view lshosts, std::vector<Node>& nodes);
absl::Status AddHostGroups(std::string_view bmgroup, std::vector<Node>& nodes);
// From `bqueues -r`, whose lists name host groups: add those first.
absl::Status AddQueues(std::string_view bqueues, std::vector<Node>& nodes);

}  // namespace batchsight::lsf
