#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>
#include <optional>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_replace.h"
#include "absl/time/clock.h"
#include "exporter/mail/transport.h"
#include "fmt/format.h"
#include "scrapers/io/files.h"
#include "scrapers/text/strings.h"

// Not through ProcessRunner: that ends all of a command's children, and sendmail may leave one
// behind to deliver.
namespace batchsight::mail {
namespace {

// The wait status, unless it had to be ended.
std::optional<int> AwaitSendmail(pid_t pid, double seconds) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
  int status = 0;
  while (waitpid(pid, &status, WNOHANG) != pid) {
    if (std::chrono::steady_clock::now() > deadline) {
      if (kill(pid, SIGKILL) == 0) waitpid(pid, &status, 0);
      return std::nullopt;
    }
    absl::SleepFor(absl::Milliseconds(5));
  }
  return status;
}

std::string StartOfOutput(const Descriptor& file) {
  std::array<char, 500> buffer{};
  if (pread(file.get(), buffer.data(), buffer.size() - 1, 0) < 0) return "";
  return std::string(Trim(buffer.data()));
}

}  // namespace

Delivery SendBySendmail(const TransportOptions& options, const Envelope& envelope) {
  using enum Delivery::Result;
  const std::string& program = options.sendmail;
  const auto cannot_run = [&](int error) {
    return Delivery{kUnavailable, fmt::format("cannot run {}: {}", program, std::strerror(error))};
  };
  // A local program takes local line ends.
  const std::string text = absl::StrReplaceAll(ToAbsl(envelope.message), {{"\r\n", "\n"}});
  const Descriptor input(memfd_create("message", MFD_CLOEXEC));
  const Descriptor output(memfd_create("output", MFD_CLOEXEC));
  if (!input.is_open() || !output.is_open() ||
      pwrite(input.get(), text.data(), text.size(), 0) != std::ssize(text)) {
    return cannot_run(errno);
  }

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  const absl::Cleanup release = [&] { posix_spawn_file_actions_destroy(&actions); };
  posix_spawn_file_actions_adddup2(&actions, input.get(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output.get(), STDERR_FILENO);
  const std::array<const char*, 7> argv = {
      program.c_str(), "-i", "-f", envelope.from.c_str(), "--", envelope.to.c_str(), nullptr};
  pid_t pid = 0;
  const int error = posix_spawn(&pid, program.c_str(), &actions, nullptr,
                                const_cast<char* const*>(argv.data()), environ);
  if (error != 0) return cannot_run(error);

  const std::optional<int> status = AwaitSendmail(pid, options.timeout);
  if (status && WIFEXITED(*status)) {
    if (WEXITSTATUS(*status) == 0) return {};
    return {kRefused, fmt::format("{} exited with {}", program, WEXITSTATUS(*status)),
            StartOfOutput(output)};
  }
  return {kUnsure,
          status ? fmt::format("{} was ended by signal {}", program, WTERMSIG(*status))
                 : fmt::format("{} did not end within {:g} s", program, options.timeout),
          StartOfOutput(output)};
}

}  // namespace batchsight::mail
