#pragma once

#include <any>
#include <functional>
#include <utility>
#include <vector>

#include "scrapers/source/source.h"

namespace batchsight {

// Has `hook` called after each successful poll that yields such records, on the source's thread and
// before anyone else sees them, so it may add to them. Hooks run in the order in which they were
// added.
template <typename Record>
void AfterEachPoll(std::vector<Source>& sources,
                   const std::function<void(std::vector<Record>&)>& hook) {
  for (Source& source : sources) {
    source.poll = [hook, poll = std::move(source.poll)] {
      absl::StatusOr<Reading> reading = poll();
      if (!reading.ok()) return reading;
      if (auto* records = std::any_cast<std::vector<Record>>(&reading->records)) hook(*records);
      return reading;
    };
  }
}

}  // namespace batchsight
