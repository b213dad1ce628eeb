#pragma once

#include <map>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "scrapers/io/file_tail.h"
#include "scrapers/model/node_event.h"
#include "scrapers/model/parsed.h"

namespace batchsight::autoscaler {

// Follows autoscalers' event files through rotation. It begins with their recent past, and a line
// may come twice, so the caller drops what is old or repeated. Not thread-safe.
class EventFiles {
 public:
  // Appends what is new to `events`. A file that cannot be read is an error, after the others have
  // been read; one that has yet to be created is not.
  absl::Status Read(const std::vector<std::string>& paths, double now,
                    Parsed<ReportedEvent>& events);

 private:
  absl::Status ReadOne(const std::string& path, double now, Parsed<ReportedEvent>& events);

  std::map<std::string, FileTail> tails_;
};

}  // namespace batchsight::autoscaler
