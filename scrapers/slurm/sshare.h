#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "scrapers/model/parsed.h"
#include "scrapers/model/share.h"

namespace batchsight::slurm {

// The reply of `sshare -P`, whose header names the columns. Parents come before their children.
// Fails with Unimplemented where Slurm computes no fair share.
absl::StatusOr<Parsed<Share>> ParseSshare(std::string_view text);

}  // namespace batchsight::slurm
