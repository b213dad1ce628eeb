#include "scrapers/gpu/xid_log.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "scrapers/gpu/pci_bus.h"
#include "scrapers/gpu/whole_number.h"
#include "scrapers/text/strings.h"
#include "scrapers/text/values.h"

namespace batchsight::gpu {
namespace {

// The facility is above the three bits of the level. Only the kernel can log with facility 0.
constexpr int kLowestPriorityOfPrograms = 8;
constexpr int kHighestXid = 999;
// The kernel refuses a read that has no room for a whole record.
constexpr size_t kLongestKernelRecord = 8192;
// A kernel that logs faster than we read must not keep a poll from ending.
constexpr int kMostKernelRecordsAtOnce = 1'000'000;

}  // namespace

// "4,1802,5140900,-;NVRM: Xid (PCI:0000:3b:00): 79, pid=1234, name=python, GPU has fallen ...".
// Old drivers leave out "PCI:" and the process, and with MIG the instance follows the address.
std::optional<XidMessage> ParseXidRecord(std::string_view record) {
  std::string_view heading = TakeUntil(record, ';');
  if (!TakePrefix(record, "NVRM: Xid (")) return std::nullopt;
  const std::optional<int> priority = ParseWholeNumber(TakeUntil(heading, ','));
  TakeUntil(heading, ',');
  const Amount microseconds = ParseCount(TakeUntil(heading, ','));
  if (!priority || *priority >= kLowestPriorityOfPrograms || !microseconds) return std::nullopt;

  std::string_view place = TakeUntil(record, ')');
  TakePrefix(place, "PCI:");
  place = TakeUntil(place, ' ');
  const std::string address = PciAddress(std::string(TakeUntil(place, '.')) + ".0");
  if (address.empty() || !TakePrefix(record, ": ")) return std::nullopt;
  const std::optional<int> code = ParseWholeNumber(Trim(TakeUntil(record, ',')));
  if (!code || *code > kHighestXid) return std::nullopt;

  XidMessage message{*microseconds / 1e6, address, *code};
  if (TakePrefix(record, " pid=")) message.pid = ParseWholeNumber(TakeUntil(record, ','));
  return message;
}

absl::StatusOr<XidLog::News> XidLog::Read() {
  News news{.is_backlog = !file_.is_open()};
  if (news.is_backlog) {
    const int opened = open(path_.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (opened < 0) return absl::ErrnoToStatus(errno, path_);
    file_ = Descriptor(opened);
  }
  std::array<char, kLongestKernelRecord> buffer;
  for (int reads = 0; reads < kMostKernelRecordsAtOnce; ++reads) {
    const ssize_t count = read(file_.get(), buffer.data(), buffer.size());
    if (count == 0 || (count < 0 && errno == EAGAIN)) break;
    if (count < 0) {
      if (errno != EPIPE && errno != EINTR) return absl::ErrnoToStatus(errno, path_);
      news.has_gap |= errno == EPIPE;
      continue;
    }
    unfinished_.append(buffer.data(), static_cast<size_t>(count));
    std::string_view text = unfinished_;
    while (Contains(text, "\n")) {
      if (auto message = ParseXidRecord(TakeUntil(text, '\n'))) news.messages.push_back(*message);
    }
    unfinished_ = std::string(text.substr(0, kLongestKernelRecord));
  }
  return news;
}

}  // namespace batchsight::gpu
