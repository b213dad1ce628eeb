#include "exporter/app/stop_signal.h"

#include <pthread.h>

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <utility>

namespace batchsight {
namespace {

constexpr std::chrono::seconds kLongestShutdown(3);

}  // namespace

StopSignal::StopSignal(std::function<void()> cancel, int forced_exit_code, Hangup hangup) {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGTERM, SIGINT}) sigaddset(&signals, number);
  // sigwait takes even an ignored signal, which would undo nohup.
  struct sigaction inherited {};
  sigaction(SIGHUP, nullptr, &inherited);
  const bool reloads = hangup == Hangup::kReloads;
  if (reloads || inherited.sa_handler != SIG_IGN) sigaddset(&signals, SIGHUP);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);

  thread_ = std::thread([this, signals, reloads, cancel = std::move(cancel), forced_exit_code] {
    int number = 0;
    while (!received_) {
      sigwait(&signals, &number);
      if (finished_) return;
      received_ = number != SIGHUP || !reloads;
      woken_ = true;
      woken_.notify_all();
    }
    cancel();
    const auto deadline = std::chrono::steady_clock::now() + kLongestShutdown;
    while (!finished_) {
      if (std::chrono::steady_clock::now() > deadline) std::_Exit(forced_exit_code);
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
  });
}

bool StopSignal::WaitForReload() {
  if (received_) return false;
  woken_.wait(false);
  woken_ = false;
  return !received_;
}

StopSignal::~StopSignal() {
  finished_ = true;
  pthread_kill(thread_.native_handle(), SIGINT);
  thread_.join();
}

}  // namespace batchsight
