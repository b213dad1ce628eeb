#include "exporter/digest/delivery_log.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <optional>

#include "absl/strings/escaping.h"
#include "exporter/report/coverage.h"
#include "fmt/format.h"
#include "scrapers/text/status_macros.h"
#include "scrapers/text/strings.h"

namespace batchsight::digest {
namespace {

constexpr std::string_view kVersionLine = "batchsight digest log, version 1";
constexpr size_t kMostLogBytes = size_t{1} << 30;
constexpr const char* kLogTime = "%Y-%m-%dT%H:%M:%SZ";
constexpr std::array<std::string_view, 5> kStateNames = {"owed", "sending", "sent", "unsure",
                                                         "dropped"};

std::string LogLine(const LogEntry& entry, double now) {
  std::string line(kStateNames.at(static_cast<size_t>(entry.state)));
  for (const double time : {now, entry.period.from, entry.period.to})
    line += '\t' + absl::FormatTime(kLogTime, TimeOf(time), absl::UTCTimeZone());
  line += '\t' + absl::CEscape(entry.user);
  for (const OwnerField& field : kOwnerFields) {
    const std::string& value = entry.match.*field.member;
    if (!value.empty()) line += fmt::format("\t{}={}", field.label, absl::CEscape(value));
  }
  return line + '\n';
}

bool ParseLogTime(std::string_view text, double& seconds) {
  absl::Time time;
  if (!absl::ParseTime(kLogTime, ToAbsl(text), &time, nullptr)) return false;
  seconds = static_cast<double>(absl::ToUnixSeconds(time));
  return true;
}

// `owed_since` gets the time of the line.
std::optional<LogEntry> ParseLogLine(std::string_view line) {
  const std::vector<std::string_view> cells = Split(line, '\t');
  const auto* state = std::ranges::find(kStateNames, cells.front());
  LogEntry entry;
  if (cells.size() < 5 || state == kStateNames.end() || !ParseLogTime(cells[1], entry.owed_since) ||
      !ParseLogTime(cells[2], entry.period.from) || !ParseLogTime(cells[3], entry.period.to) ||
      !absl::CUnescape(ToAbsl(cells[4]), &entry.user)) {
    return std::nullopt;
  }
  entry.state = static_cast<LogEntry::State>(state - kStateNames.begin());
  for (size_t i = 5; i < cells.size(); ++i) {
    std::string_view value = cells[i];
    const OwnerField* field = OwnerFieldNamed(TakeUntil(value, '='));
    if (field == nullptr || !absl::CUnescape(ToAbsl(value), &(entry.match.*field->member)))
      return std::nullopt;
  }
  return entry;
}

}  // namespace

absl::StatusOr<DeliveryLog> DeliveryLog::Open(const std::filesystem::path& directory) {
  DeliveryLog log;
  log.path_ = directory / kFileName;
  log.file_ = Descriptor(open(log.path_.c_str(), O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0600));
  if (!log.file_.is_open() || flock(log.file_.get(), LOCK_EX | LOCK_NB) != 0) {
    if (errno == EWOULDBLOCK) {
      return absl::FailedPreconditionError(
          fmt::format("another `batchsight digest --send` is using {}", log.path_.string()));
    }
    return absl::FailedPreconditionError(absl::ErrnoToStatus(errno, log.path_.string()).message());
  }
  RETURN_IF_ERROR(log.Load());
  return log;
}

absl::Status DeliveryLog::Load() {
  ASSIGN_OR_RETURN(std::string text, ReadWholeFile(path_, kMostLogBytes));
  // A crash may have cut the last line short. What it was to announce has not been done.
  const size_t whole = text.rfind('\n') + 1;
  const std::vector<std::string_view> lines = Split(std::string_view(text).substr(0, whole), '\n');
  if (whole > 0 ? Trim(lines.front()) != kVersionLine : !kVersionLine.starts_with(text)) {
    return absl::FailedPreconditionError(fmt::format(
        "{} does not begin with \"{}\"; if a newer release wrote it, upgrade batchsight",
        path_.string(), kVersionLine));
  }
  for (size_t i = 1; i < lines.size(); ++i) {
    if (Trim(lines[i]).empty()) continue;
    const std::optional<LogEntry> entry = ParseLogLine(Trim(lines[i]));
    if (!entry) {
      return absl::FailedPreconditionError(fmt::format(
          "{}:{}: this line cannot be read; mend it or delete it", path_.string(), i + 1));
    }
    Apply(*entry, entry->owed_since);
  }
  if (whole < text.size() && ftruncate(file_.get(), static_cast<off_t>(whole)) != 0)
    return absl::ErrnoToStatus(errno, path_.string());
  if (whole > 0) return absl::OkStatus();
  // The new file's name must outlast a power cut too.
  const Descriptor directory(open(path_.parent_path().c_str(), O_RDONLY | O_CLOEXEC));
  if (fsync(directory.get()) != 0) return absl::ErrnoToStatus(errno, path_.parent_path().string());
  return Append(fmt::format("{}\n", kVersionLine));
}

absl::Status DeliveryLog::Append(std::string_view text) {
  while (!text.empty()) {
    const ssize_t count = write(file_.get(), text.data(), text.size());
    if (count < 0) return absl::ErrnoToStatus(errno, path_.string());
    text.remove_prefix(static_cast<size_t>(count));
  }
  return fsync(file_.get()) == 0 ? absl::OkStatus() : absl::ErrnoToStatus(errno, path_.string());
}

void DeliveryLog::Apply(LogEntry entry, double time) {
  std::vector<LogEntry>& own = by_user_[entry.user];
  const auto earlier = std::ranges::find(own, entry.period, &LogEntry::period);
  const bool goes_on = earlier != own.end() && (earlier->state == LogEntry::State::kOwed ||
                                                earlier->state == LogEntry::State::kSending);
  entry.owed_since = goes_on ? earlier->owed_since : time;
  (earlier == own.end() ? own.emplace_back() : *earlier) = std::move(entry);
}

absl::Status DeliveryLog::Note(std::span<const LogEntry> entries, double now) {
  if (entries.empty()) return absl::OkStatus();
  std::string text;
  for (const LogEntry& entry : entries) text += LogLine(entry, now);
  RETURN_IF_ERROR(Append(text));
  for (const LogEntry& entry : entries) Apply(entry, now);
  return absl::OkStatus();
}

bool DeliveryLog::HasHad(const std::string& user, Period period) const {
  const auto own = by_user_.find(user);
  return own != by_user_.end() && std::ranges::any_of(own->second, [&](const LogEntry& entry) {
           return entry.state != LogEntry::State::kOwed &&
                  entry.state != LogEntry::State::kDropped && entry.period.from < period.to &&
                  period.from < entry.period.to;
         });
}

std::vector<LogEntry> DeliveryLog::InState(LogEntry::State state) const {
  std::vector<LogEntry> found;
  for (const auto& [user, own] : by_user_) {
    for (const LogEntry& entry : own) {
      if (entry.state == state) found.push_back(entry);
    }
  }
  return found;
}

}  // namespace batchsight::digest
