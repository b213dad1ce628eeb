#pragma once

#include <memory>

#include "exporter/config/setting.h"
#include "exporter/tracking/exceptions.h"

namespace batchsight {

// From the top keys `exceptions` and `pending_history`.
ExceptionRules ReadExceptionRules(const Setting& top);

// A regular expression. One that was clearly meant as a shell's pattern is a mistake.
std::shared_ptr<const re2::RE2> ReadPattern(const Setting& setting);

}  // namespace batchsight
