#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "scrapers/model/parsed.h"
#include "scrapers/model/reservation.h"
#include "scrapers/text/parse_context.h"

namespace batchsight::lsf {

// `brsvs -w`. A recurring reservation has the times of its current or next period.
absl::StatusOr<Parsed<Reservation>> ParseBrsvs(std::string_view text, const ParseContext& context);

}  // namespace batchsight::lsf
