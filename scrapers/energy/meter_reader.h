#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "scrapers/energy/meter_files.h"
#include "scrapers/energy/steps.h"
#include "scrapers/io/clock.h"
#include "scrapers/io/command.h"
#include "scrapers/model/host.h"
#include "scrapers/model/parsed.h"

namespace batchsight::energy {

// A counter of RAPL can wrap twice in little over a minute, so it is read at least this often.
inline constexpr double kLongestPollSeconds = 30;

// Reads each meter that the node has. It never fails: a meter that cannot be read is named in the
// warning, with the remedy. Such a meter has no record until its first good reading, and keeps its
// totals after that.
class MeterReader {
 public:
  // `ipmi` runs ipmitool, and is null unless that is wanted. It and `clock` outlive the reader.
  MeterReader(std::string sysfs, const Clock& clock, CommandRunner* ipmi)
      : sysfs_(std::move(sysfs)), clock_(clock), ipmi_(ipmi) {}

  absl::StatusOr<Parsed<EnergyMeter>> operator()();

 private:
  struct PowerMeter {
    PowerSteps steps{4 * kLongestPollSeconds};
    absl::Status problem;  // Of the last attempt.
    double pause_seconds = 0;
    double paused_until = 0;
  };

  absl::Status ReadRapl(const Directory& sys);
  absl::Status ReadCray(const Directory& sys);
  absl::StatusOr<double> AcpiWatts(const Directory& sys) const;
  absl::StatusOr<double> IpmiWatts() const;
  template <typename Watts>
  absl::Status ReadPower(const char* name, PowerMeter& meter, Watts read);
  void Add(const char* name, std::optional<Step> step);

  std::string sysfs_;
  const Clock& clock_;
  CommandRunner* ipmi_;
  int64_t polls_ = 0;
  MeterFiles files_;
  CounterSteps rapl_steps_;
  CounterSteps cray_steps_;
  PowerMeter acpi_meter_;
  PowerMeter ipmi_meter_;
  std::map<std::string, Step> totals_;
};

}  // namespace batchsight::energy
