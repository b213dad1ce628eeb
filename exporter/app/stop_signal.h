#pragma once

#include <atomic>
#include <functional>
#include <thread>

namespace batchsight {

// Takes SIGTERM, SIGINT and, unless it is ignored, SIGHUP on a thread of its own. Create it before
// any other thread.
class StopSignal {
 public:
  // At a signal, `cancel` must make whatever is running return. If this object still exists a few
  // seconds later, as when a directory lookup hangs, the process exits with `forced_exit_code`.
  StopSignal(std::function<void()> cancel, int forced_exit_code);
  ~StopSignal();

  bool received() const { return received_; }
  void Wait() const { received_.wait(false); }

 private:
  std::atomic<bool> received_ = false;
  std::atomic<bool> finished_ = false;
  std::thread thread_;
};

}  // namespace batchsight
