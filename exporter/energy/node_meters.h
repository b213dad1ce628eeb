#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "exporter/energy/options.h"

namespace batchsight {

// What one node has used between two readings. No joule is in both `host_joules` and a card.
struct NodeEnergy {
  double Total() const;

  Meter meter = Meter::kGpu;
  double from = 0;  // In Unix seconds, before `to`.
  double to = 0;
  double seconds = 0;  // The part of that time which the energy covers.
  double host_joules = 0;
  std::vector<std::pair<ShortText, double>> card_joules;
};

// Turns each node's counters, or the power that the scheduler reports, into the energy since the
// last reading. It also learns each node's idle power. It reads no clock.
class NodeMeters {
 public:
  // `time` is that of the query. A reading from before the last is ignored. `watts` is the
  // scheduler's figure, for a node that has counters only for its GPUs.
  std::optional<NodeEnergy> Read(const ShortText& node, const EnergyEvidence& evidence, double time,
                                 Amount watts, const EnergyOptions& options);
  // Gives nothing while the node's own counters are being read.
  std::optional<NodeEnergy> Integrate(const ShortText& node, double watts, double now);

  // The part of `energy.host_joules` that the node would have used with no job. `is_idle` says that
  // it had none.
  double IdleJoules(const ShortText& node, const NodeEnergy& energy, bool is_idle,
                    const EnergyOptions& options);

  bool Knows(const ShortText& node) const { return cursors_.contains(node); }
  bool empty() const { return cursors_.empty(); }
  // Forgets nodes that have long been silent, and allows for a clock that was set back.
  void Maintain(double now);

  std::string Encode() const;
  void Decode(std::string_view text);

 private:
  struct Cursor {
    double queried_at = 0;
    double until = 0;  // Energy has been given out up to this time.
    std::array<MeterEvidence, kHostMeters> meters;
    std::array<Amount, kMeterNames.size()> idle_watts;
    std::vector<std::pair<ShortText, double>> card_joules;
    double seconds_over = 0;  // For which the cards have drawn more than the meter.
    std::optional<Meter> last_meter;
  };

  absl::flat_hash_map<ShortText, Cursor> cursors_;
};

}  // namespace batchsight
