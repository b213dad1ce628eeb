#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "exporter/accounting/advice.h"
#include "exporter/report/report.h"
#include "exporter/tracking/exceptions.h"

// The jobs that wasted most, with an array's tasks and a script's repeats taken together.
namespace batchsight {

// Held and not used, over whole runs.
struct JobWaste {
  void Add(const JobWaste& other);
  // In CPU-seconds, for ranking only. A GPU counts as 10 CPUs, and 10 GiB of memory as one.
  double Weight() const;

  Amount cpu_seconds;
  Amount gpu_seconds;
  Amount memory_byte_seconds;
};

// Without the resources that the site exempts the job for. Nothing if that is all that it holds.
std::optional<JobWaste> CountedWaste(const FinishedJob& job, const ExceptionRules& rules);

// Attempts with the same owner and request, whose names differ at most in their digits.
struct JobGroup {
  OwnerId owner = kNobody;
  // Of the attempt that ended last.
  std::string id;
  std::string array_id;
  std::string name;

  double attempts = 0;
  bool is_one_array = true;
  JobWaste waste;
  Amount cpu_used_seconds;
  Amount cpu_measured_seconds;
  Needs needs;
};

// Visits what MakeReport hands to `visit_ended`, and adds nothing up.
void ForEachEnded(const ReadTransaction& transaction, const ReportRequest& request,
                  const VisitEnded& visit);

// Keeps at most `capacity` groups, by forgetting the lighter half whenever it is full. A group that
// was forgotten and came back is too small, so the jobs must then be added once more.
class JobGroups {
 public:
  explicit JobGroups(size_t capacity) : capacity_(capacity) {}

  void Add(const FinishedJob& job, OwnerId owner, const JobWaste& waste);

  bool has_forgotten() const { return has_forgotten_; }
  // Empties the groups that it has, and admits no others from now on.
  void BeginRecount();

  // The heaviest first. None has no waste.
  std::vector<JobGroup> Heaviest(size_t count) const;

 private:
  void ForgetLighterHalf();

  size_t capacity_;
  absl::flat_hash_map<std::string, JobGroup> groups_;
  bool has_forgotten_ = false;
  bool is_recounting_ = false;
};

}  // namespace batchsight
