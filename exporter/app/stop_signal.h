#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <thread>

namespace batchsight {

// Takes SIGTERM, SIGINT and SIGHUP on a thread of its own. Create it before any other thread.
class StopSignal {
 public:
  // kStops leaves a SIGHUP that is ignored, as under nohup, ignored.
  enum class Hangup : uint8_t { kStops, kReloads };

  // At a signal, `cancel` must make whatever is running return. If this object still exists a few
  // seconds later, as when a directory lookup hangs, the process exits with `forced_exit_code`.
  StopSignal(std::function<void()> cancel, int forced_exit_code, Hangup hangup = Hangup::kStops);
  ~StopSignal();

  bool received() const { return received_; }
  // True at a request to reload, and false at one to stop.
  bool WaitForReload();

 private:
  std::atomic<bool> received_ = false;
  std::atomic<bool> finished_ = false;
  std::atomic<bool> woken_ = false;
  std::thread thread_;
};

}  // namespace batchsight
