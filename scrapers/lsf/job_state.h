#pragma once

#include <string>
#include <string_view>

#include "scrapers/model/job.h"

namespace batchsight::lsf {

JobState ParseJobState(std::string_view stat);

// The first reason of PEND_REASON, without host counts, names in brackets and numbers.
std::string PlainReason(std::string_view pend_reason);

ReasonClass ClassifyReason(std::string_view plain_reason);

}  // namespace batchsight::lsf
