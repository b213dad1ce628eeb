#pragma once

#include <any>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "scrapers/model/parsed.h"

namespace batchsight {

// The result of one successful poll.
struct Reading {
  std::any records;  // A std::vector of one model type.
  int64_t skipped = 0;
  std::string warning;
  double time = 0;  // When the poll ended, in Unix seconds; set by the caller of `Source::poll`.
};

// Something to poll. One that the site has not set up, such as fair share without accounting,
// fails with Unimplemented and is reported as absent, not as broken.
struct Source {
  std::string name;         // The `source` label and the NAME of --collector.NAME.
  int interval_factor = 1;  // It is polled once in this many --poll.interval.
  // Never called concurrently with itself, but concurrently with other sources.
  std::function<absl::StatusOr<Reading>()> poll;
  // Set for a source whose poll may take hours. It keeps this interval, and nothing waits for it.
  // Several may share one switch, by names such as "disk:home".
  double slow_interval_seconds = 0;
};

// A source from a function that returns absl::StatusOr<Parsed<Record>>. A reply in which every
// record is bad fails, because it would otherwise pass for an empty list.
template <typename Poll>
Source MakeSource(std::string name, int interval_factor, Poll poll) {
  return {std::move(name), interval_factor,
          [poll = std::move(poll)]() mutable -> absl::StatusOr<Reading> {
            auto parsed = poll();
            if (!parsed.ok()) return parsed.status();
            if (parsed->records.empty() && parsed->skipped > 0) {
              return absl::DataLossError("no record could be read: " + parsed->warning);
            }
            return Reading{std::move(parsed->records), parsed->skipped, std::move(parsed->warning)};
          }};
}

}  // namespace batchsight
