#pragma once

#include <sys/types.h>

#include <atomic>
#include <chrono>
#include <cstddef>
#include <map>
#include <mutex>
#include <string>

#include "scrapers/io/command.h"

namespace batchsight {

// Runs each command in a process group of its own, and ends the whole group before it returns.
class ProcessRunner final : public CommandRunner {
 public:
  struct Limits {
    std::chrono::duration<double> timeout{20};
    size_t max_output_bytes = size_t{512} << 20;
  };

  explicit ProcessRunner(Limits limits) : limits_(limits) {}

  absl::StatusOr<CommandResult> Run(const Command& command) override;

  // Ends the commands that are running, and refuses all later ones.
  void Cancel() { cancelled_ = true; }

 private:
  absl::Status RefuseIfStuck(const Command& command);

  const Limits limits_;
  std::atomic<bool> cancelled_ = false;
  std::mutex mutex_;
  // Children that outlived SIGKILL, as on a hung mount, by Command::name. Guarded by `mutex_`.
  std::multimap<std::string, pid_t> stuck_;
};

}  // namespace batchsight
