#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "scrapers/model/node.h"
#include "scrapers/model/parsed.h"
#include "scrapers/text/parse_context.h"

namespace batchsight::slurm {

// The reply of `scontrol show node`, with or without -o and -d.
absl::StatusOr<Parsed<Node>> ParseNodes(std::string_view text, const ParseContext& context);

}  // namespace batchsight::slurm
