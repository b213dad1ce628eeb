#pragma once

#include <string_view>

#include "scrapers/model/units.h"

// Spellings that the schedulers share. Text that does not fit, such as "N/A", is unknown.
namespace batchsight {

// A finite decimal number, with nothing around it.
Amount ParseNumber(std::string_view text);

// Likewise, but not negative.
Amount ParseCount(std::string_view text);

// "1.5G", "512kb" or "2 GiB", in powers of 1024. A bare number counts in `bare_unit_bytes`.
Amount ParseBytes(std::string_view text, double bare_unit_bytes);

// "[DAYS-][[HOURS:]MINUTES:]SECONDS", in seconds. Hours may pass 24.
Amount ParseClockDuration(std::string_view text);

// `amount` times `factor`, if it is known.
inline Amount Times(Amount amount, double factor) {
  return amount ? Amount(*amount * factor) : std::nullopt;
}

}  // namespace batchsight
