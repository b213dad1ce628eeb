#include "exporter/node_role/xid_reader.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <utility>

#include "fmt/format.h"
#include "scrapers/gpu/pci_bus.h"
#include "scrapers/text/strings.h"

namespace batchsight {

XidReader::XidReader(const HostPaths& paths, const Clock& clock, std::function<Snapshot()> latest)
    : clock_(clock),
      latest_(std::move(latest)),
      log_((std::filesystem::path(paths.rootfs) / "dev/kmsg").string()),
      tracker_(gpu::CardsOnBus(Directory(paths.sysfs), gpu::Vendor::kNvidia)) {}

absl::StatusOr<Parsed<XidErrors>> XidReader::Read() {
  Parsed<XidErrors> parsed;
  tracker_.NoteNode(latest_());
  if (!tracker_.HasCards()) return parsed;
  const absl::StatusOr<gpu::XidLog::News> news = log_.Read();
  if (!news.ok()) {
    parsed.Warn(fmt::format("XID errors are not counted: {}{}", MessageOf(news.status()),
                            absl::IsPermissionDenied(news.status())
                                ? "; to allow that, copy share/batchsight/permissions/xid.conf to "
                                  "/etc/systemd/system/batchsight-node.service.d/"
                                : ""));
    return parsed;
  }
  if (news->has_gap) parsed.Warn("the kernel's log overflowed, so XID errors may have been missed");

  const double now = std::floor(UnixSeconds(clock_));
  for (const gpu::XidMessage& message : news->messages) {
    if (news->is_backlog) {
      // The log's clock drifts from ours, so it is used only where there is nothing better.
      const double age = std::max(0.0, clock_.Steady() - message.seconds_since_boot);
      tracker_.Recall(message, now - std::floor(age));
    } else {
      tracker_.Count(message, now);
    }
  }
  parsed.records = tracker_.Report(now);
  return parsed;
}

}  // namespace batchsight
