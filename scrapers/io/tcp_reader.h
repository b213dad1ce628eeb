#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace batchsight {

struct TcpAddress {
  std::string host;
  std::string port;
};

// "HOST:PORT" or "[IPV6]:PORT".
std::optional<TcpAddress> ParseTcpAddress(std::string_view text);

// Reads a server that speaks first and then hangs up. Sends nothing. Thread-safe.
class TcpReader {
 public:
  TcpReader(std::chrono::duration<double> timeout, size_t max_bytes)
      : timeout_(timeout), max_bytes_(max_bytes) {}

  // Fails with Unavailable, DeadlineExceeded at the time-out, ResourceExhausted past the cap, and
  // Cancelled at shutdown. Looking up a name is bounded by the resolver's own time-out.
  absl::StatusOr<std::string> ReadToEnd(const TcpAddress& address) const;

  // Ends the reads in progress, and refuses all later ones.
  void Cancel() { cancelled_ = true; }

 private:
  using Deadline =
      std::chrono::time_point<std::chrono::steady_clock, std::chrono::duration<double>>;

  absl::StatusOr<std::string> Drain(int socket, const std::string& peer, Deadline deadline) const;

  const std::chrono::duration<double> timeout_;
  const size_t max_bytes_;
  std::atomic<bool> cancelled_ = false;
};

}  // namespace batchsight
