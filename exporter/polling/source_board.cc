#include "exporter/polling/source_board.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <utility>

#include "scrapers/text/strings.h"
#include "spdlog/spdlog.h"

namespace batchsight {
namespace {

constexpr double kDefaultMaxAgeIntervals = 10;
constexpr double kLeastMaxAgeIntervals = 3;
constexpr int kMostDoublings = 2;
// A poll may run several commands, each of which may take nearly the whole time-out.
constexpr double kTimeoutsInASlowPoll = 5;

constexpr const char* kHidden = "details are hidden, as names are; `batchsight check` shows them";

}  // namespace

double SteadySeconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

SourceBoard::SourceBoard(std::vector<Source> sources, const PollOptions& options,
                         const Clock& clock, std::function<double()> steady_seconds)
    : options_(options), clock_(clock), steady_seconds_(std::move(steady_seconds)) {
  for (Source& source : sources) {
    if (options.disabled.contains(source.name.substr(0, source.name.find(':')))) continue;
    const auto chosen = options.source_intervals.find(source.name);
    SourceHealth health{.name = source.name,
                        .interval_seconds = chosen != options.source_intervals.end()
                                                ? chosen->second
                                                : options.interval * source.interval_factor};
    health.slow = source.slow_interval_seconds > 0;
    if (health.slow) health.interval_seconds = source.slow_interval_seconds;
    slots_.push_back({std::move(source), std::move(health)});
  }
}

absl::Status SourceBoard::Poll(size_t source) {
  Slot& slot = slots_[source];
  const double started = steady_seconds_();
  absl::StatusOr<Reading> reading = slot.source.poll();
  absl::Status status = reading.status();
  if (absl::IsCancelled(status)) return status;

  std::shared_ptr<const Reading> previous;  // Freed after the lock is released.
  const std::lock_guard lock(mutex_);
  previous = slot.reading;
  ++version_;
  ++slot.health.polls;
  slot.health.duration_seconds = steady_seconds_() - started;
  if (status.ok()) {
    NoteSuccess(slot, *std::move(reading));
  } else {
    NoteFailure(slot, hide_messages_ ? absl::Status(status.code(), kHidden) : status);
  }
  return status;
}

void SourceBoard::NoteSuccess(Slot& slot, Reading reading) {
  SourceHealth& health = slot.health;
  if (hide_messages_ && !reading.warning.empty()) reading.warning = kHidden;
  if (slot.failures_in_a_row > 0) spdlog::info("source {} is up again", health.name);
  if (!reading.warning.empty() && reading.warning != health.warning) {
    spdlog::warn("source {}: {} ({} records skipped)", health.name, reading.warning,
                 reading.skipped);
  }
  spdlog::debug("source {} took {:.3f} s", health.name, *health.duration_seconds);
  reading.time = static_cast<double>(absl::ToUnixSeconds(clock_.Now()));
  health.up = health.has_data = true;
  health.absent = false;
  health.last_success = reading.time;
  health.records_skipped += reading.skipped;
  health.warning = reading.warning;
  slot.reading = std::make_shared<const Reading>(std::move(reading));
  slot.read_at = steady_seconds_();
  slot.failures_in_a_row = 0;
}

void SourceBoard::NoteFailure(Slot& slot, const absl::Status& status) {
  SourceHealth& health = slot.health;
  health.up = false;
  // Something that once worked has not turned absent: it is broken.
  health.absent = absl::IsUnimplemented(status) && !health.last_success;
  if (slot.failures_in_a_row++ == 0 || MessageOf(status) != health.last_error) {
    spdlog::log(health.absent ? spdlog::level::info : spdlog::level::err, "source {} {}: {}",
                health.name, health.absent ? "is not set up" : "failed", MessageOf(status));
  }
  ++health.failures;
  health.last_error = MessageOf(status);
  health.last_error_time = static_cast<double>(absl::ToUnixSeconds(clock_.Now()));
}

double SourceBoard::Delay(size_t source) const {
  const std::lock_guard lock(mutex_);
  const Slot& slot = slots_[source];
  const double interval = slot.health.interval_seconds;
  const int doublings = std::clamp(slot.failures_in_a_row - 1, 0, kMostDoublings);
  // A slow source is already gentler than any back-off.
  return std::max(interval, std::ldexp(std::min(interval, options_.interval), doublings));
}

void SourceBoard::Reconfigure(bool hide_messages) {
  const std::lock_guard lock(mutex_);
  ++version_;
  hide_messages_ = hide_messages;
  for (Slot& slot : slots_) {
    for (std::string* message : {&slot.health.last_error, &slot.health.warning}) {
      if (hide_messages && !message->empty()) *message = kHidden;
    }
  }
}

bool SourceBoard::IsTooOld(const Slot& slot) const {
  double max_age = std::max(options_.max_age.value_or(kDefaultMaxAgeIntervals * options_.interval),
                            kLeastMaxAgeIntervals * slot.health.interval_seconds);
  if (slot.health.up) max_age += kTimeoutsInASlowPoll * options_.timeout;
  return steady_seconds_() - slot.read_at > max_age;
}

SourceBoard::State SourceBoard::Current() {
  const std::lock_guard lock(mutex_);
  State state;
  for (Slot& slot : slots_) {
    if (slot.reading && IsTooOld(slot)) {
      spdlog::warn("source {}: its last data is too old, and is withdrawn", slot.health.name);
      slot.reading.reset();
      slot.health.up = slot.health.has_data = false;
      ++version_;
    }
    if (slot.reading) state.snapshot.Add(slot.reading);
    state.health.push_back(slot.health);
  }
  state.version = version_;
  return state;
}

}  // namespace batchsight
