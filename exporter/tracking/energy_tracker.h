#pragma once

#include <deque>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "exporter/energy/node_meters.h"
#include "exporter/tracking/charges.h"
#include "exporter/tracking/evidence_period.h"
#include "exporter/tracking/node_reports.h"

namespace batchsight {

// Splits each node's energy among the jobs that ran there. UsageTracker calls it after each
// listing.
class EnergyTracker {
 public:
  // A job's last energy is known this long after its end.
  static constexpr double kEndIsMeteredWithin = 180;

  struct Running {
    const Job* job = nullptr;
    double start_time = 0;  // That of its summary.
    double since = 0;       // It has run without a break since then.
    Amount busy_ratio;      // Lately, over all its nodes.
    bool is_idle = false;
  };

  struct Poll {
    double now = 0;
    std::span<const Running> jobs;
    const EvidencePeriod* before = nullptr;  // The one before `periods`.
    std::span<const SharedPeriod> periods;
    const NodeReports& nodes;
    const EnergyOptions& options;
  };

  // What an attempt is given. `seconds` is the part of its run that this covers.
  using AddToJob = std::function<void(const ShortText& id, double start_time, Meter meter,
                                      double joules, double seconds)>;

  // False while no node has had a meter. Note then has nothing to do.
  bool HasWork(std::span<const SharedPeriod> periods, const NodeReports& nodes) const;
  void Note(const Poll& poll, Charges& charges, const AddToJob& add);
  // After a step of the clock.
  void ForgetJobs();

  void Restore(std::string_view meters) { meters_.Decode(meters); }
  // Nothing if they have not moved since the last call.
  std::optional<std::string> TakeMeters();

 private:
  // A stretch for which a job has run on the same nodes.
  struct Holder {
    ShortText id;
    ShortText raw_id;
    SharedOwner owner;
    std::vector<std::string> nodes;
    Resources resources;
    double start_time = 0;
    double from = 0;
    double to = 0;
    Amount busy_ratio;
    bool is_idle = false;
  };
  struct Interval;

  void NoteJobs(const Poll& poll);
  void Charge(const Interval& interval, const Poll& poll, Charges& charges, const AddToJob& add);

  NodeMeters meters_;
  bool have_meters_moved_ = false;
  absl::flat_hash_map<ShortText, Holder> running_;
  std::deque<Holder> ended_;
  Instant listed_at_;
  double watched_since_ = 0;  // Jobs have been listed without a gap since then.
};

}  // namespace batchsight
