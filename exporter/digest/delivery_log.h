#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "exporter/accounting/periods.h"
#include "scrapers/io/files.h"
#include "scrapers/model/owner.h"

namespace batchsight::digest {

// One person's message for one period.
struct LogEntry {
  enum class State {
    kOwed,     // It has not left yet, or was refused.
    kSending,  // Left standing only by a crash.
    kSent,
    kUnsure,   // It may have arrived, so it is not sent again.
    kDropped,  // It never left, and is no longer tried.
  };

  std::string user;
  Period period;
  Owner match;  // The filter under which it was first made.
  State state = State::kOwed;
  double owed_since = 0;  // Set by the log.
};

// Who has had which period. The file only grows, by a line for each change of state, and is locked
// for as long as this lasts. See docs/digest.md.
class DeliveryLog {
 public:
  static constexpr std::string_view kFileName = "digest.log";

  // Fails while another process has it open.
  static absl::StatusOr<DeliveryLog> Open(const std::filesystem::path& directory);

  // They are on disk when it returns OK. After a failure, note nothing more.
  absl::Status Note(std::span<const LogEntry> entries, double now);

  // Whether `user` has, or may have, had a message about any part of `period`.
  bool HasHad(const std::string& user, Period period) const;
  std::vector<LogEntry> InState(LogEntry::State state) const;

 private:
  absl::Status Load();
  absl::Status Append(std::string_view text);
  void Apply(LogEntry entry, double time);

  std::filesystem::path path_;
  Descriptor file_;
  std::map<std::string, std::vector<LogEntry>> by_user_;
};

}  // namespace batchsight::digest
