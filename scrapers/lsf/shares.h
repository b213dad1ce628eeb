#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "scrapers/model/parsed.h"
#include "scrapers/model/share.h"

namespace batchsight::lsf {

// The SHARE_INFO_FOR tables of `bqueues -r`. User groups become accounts, below one called "root".
// Unimplemented if no queue has fair share.
absl::StatusOr<Parsed<Share>> ParseShares(std::string_view text);

}  // namespace batchsight::lsf
