#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <mutex>

namespace batchsight {

// Counts the replies that the kernel cannot take at once. Each holds a thread until its client has
// read it, so they are limited, and some threads stay free for probes. Thread-safe.
class LongReplies {
 public:
  static constexpr size_t kBytes = size_t{16} << 10;  // Longer than this is long.
  static constexpr int kMostWaiting = 8;
  static constexpr int kFreeThreads = 8;

  explicit LongReplies(int threads) : most_sending_(threads - kMostWaiting - kFreeThreads) {}

  // Waits until one more may be sent. False, at once, if kMostWaiting wait already.
  bool Begin() {
    std::unique_lock lock(mutex_);
    if (waiting_ == kMostWaiting) return false;
    ++waiting_;
    has_room_.wait(lock, [this] { return sending_ < most_sending_; });
    --waiting_;
    ++sending_;
    return true;
  }

  // Once for each Begin that gave true.
  void End() {
    const std::lock_guard lock(mutex_);
    --sending_;
    has_room_.notify_one();
  }

  // How long a client may take over its reply.
  std::chrono::seconds TimeAllowed() {
    const std::lock_guard lock(mutex_);
    return std::chrono::seconds(waiting_ > 0 && sending_ == most_sending_ ? 4 : 60);
  }

 private:
  const int most_sending_;
  std::mutex mutex_;
  std::condition_variable has_room_;
  int sending_ = 0;
  int waiting_ = 0;
};

}  // namespace batchsight
