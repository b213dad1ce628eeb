#pragma once

#include "absl/time/time.h"

namespace batchsight {

// What a parser needs beside the bytes, so that it reads no clock or environment.
struct ParseContext {
  absl::Time now;
  absl::TimeZone zone = absl::UTCTimeZone();  // Of times that carry no offset.
};

}  // namespace batchsight
