#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "scrapers/model/license.h"
#include "scrapers/model/parsed.h"

namespace batchsight::slurm {

// The reply of `scontrol show licenses`.
absl::StatusOr<Parsed<License>> ParseLicenses(std::string_view text);

}  // namespace batchsight::slurm
