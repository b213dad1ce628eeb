#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <stop_token>
#include <thread>
#include <vector>

#include "exporter/polling/source_board.h"

namespace batchsight {

// Polls each source on a thread of its own, and publishes the board after each change. Sources
// that are due together are published together, so that a page is rendered about once an interval.
class Poller {
 public:
  using Publish = std::function<void(const SourceBoard::State&)>;

  // `publish` is called on one thread. `interval` is --poll.interval, in seconds.
  Poller(SourceBoard& board, double interval, Publish publish);
  // Waits for the polls in progress: cancel their commands first.
  ~Poller();

 private:
  void PollRepeatedly(const std::stop_token& stop, size_t source);
  void PublishChanges(const std::stop_token& stop);

  SourceBoard& board_;
  const double interval_;
  const Publish publish_;
  const double started_ = SteadySeconds();
  std::mutex mutex_;
  std::condition_variable_any wake_;
  size_t in_flight_;      // Guarded by `mutex_`.
  bool changed_ = false;  // Guarded by `mutex_`.
  std::vector<std::jthread> threads_;
};

// Polls every source once, all at the same time. The outcomes are in the board's order.
std::vector<absl::Status> PollOnce(SourceBoard& board);

}  // namespace batchsight
