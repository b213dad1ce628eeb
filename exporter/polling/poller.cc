#include "exporter/polling/poller.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <utility>

namespace batchsight {
namespace {

using Seconds = std::chrono::duration<double>;

// How long a slow source may hold back the others' results.
constexpr double kLongestHold = 3;

}  // namespace

Poller::Poller(SourceBoard& board, double interval, Publish publish)
    : board_(board), interval_(interval), publish_(std::move(publish)), in_flight_(board.size()) {
  for (size_t source = 0; source < board.size(); ++source) {
    threads_.emplace_back(
        [this, source](const std::stop_token& stop) { PollRepeatedly(stop, source); });
  }
  threads_.emplace_back([this](const std::stop_token& stop) { PublishChanges(stop); });
}

Poller::~Poller() {
  for (std::jthread& thread : threads_) thread.request_stop();
}

void Poller::PollRepeatedly(const std::stop_token& stop, size_t source) {
  double due = started_;
  while (!stop.stop_requested()) {
    board_.Poll(source).IgnoreError();  // The board keeps and logs it.
    // Turns that a slow poll missed are dropped, never made up.
    const double delay = board_.Delay(source);
    due += delay * std::max(1.0, std::ceil((SteadySeconds() - due) / delay));

    std::unique_lock lock(mutex_);
    --in_flight_;
    changed_ = true;
    wake_.notify_all();
    wake_.wait_for(lock, stop, Seconds(due - SteadySeconds()), [] { return false; });
    ++in_flight_;
  }
}

void Poller::PublishChanges(const std::stop_token& stop) {
  int64_t published = 0;
  while (true) {
    {
      std::unique_lock lock(mutex_);
      // The time-out notices data that grows too old between polls.
      if (wake_.wait_for(lock, stop, Seconds(1), [this] { return changed_; })) {
        wake_.wait_for(lock, stop, Seconds(std::min(kLongestHold, interval_ / 2)),
                       [this] { return in_flight_ == 0; });
      }
      changed_ = false;
    }
    if (stop.stop_requested()) return;
    const SourceBoard::State state = board_.Current();
    if (std::exchange(published, state.version) != state.version) publish_(state);
  }
}

std::vector<absl::Status> PollOnce(SourceBoard& board) {
  std::vector<absl::Status> outcomes(board.size());
  std::vector<std::jthread> threads;
  for (size_t source = 0; source < board.size(); ++source) {
    threads.emplace_back([&, source] { outcomes[source] = board.Poll(source); });
  }
  threads.clear();
  return outcomes;
}

}  // namespace batchsight
