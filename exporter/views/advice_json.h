#pragma once

#include <string_view>

#include "exporter/accounting/advice.h"
#include "exporter/accounting/wait_store.h"
#include "exporter/output/json.h"

namespace batchsight {

// Adds `advice`, with its lines and its evidence, if there is any. `scheduler` is the value of
// --scheduler.
void AddAdvice(const Needs& needs, std::string_view scheduler, Json& job);

// Adds `wait_comparison` to that advice, and its sentences to the evidence, where there is one.
void AddWaitComparison(const Needs& needs, const WaitsByQueue& waits, std::string_view queue,
                       Json& job);

}  // namespace batchsight
