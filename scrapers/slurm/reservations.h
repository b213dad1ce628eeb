#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "scrapers/model/parsed.h"
#include "scrapers/model/reservation.h"
#include "scrapers/text/parse_context.h"

namespace batchsight::slurm {

// The reply of `scontrol show reservation`.
absl::StatusOr<Parsed<Reservation>> ParseReservations(std::string_view text,
                                                      const ParseContext& context);

}  // namespace batchsight::slurm
