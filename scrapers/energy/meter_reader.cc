#include "scrapers/energy/meter_reader.h"

#include <algorithm>
#include <vector>

#include "fmt/format.h"
#include "scrapers/energy/formats.h"
#include "scrapers/text/status_macros.h"
#include "scrapers/text/strings.h"
#include "scrapers/text/values.h"

namespace batchsight::energy {
namespace {

constexpr double kMostPackageWatts = 1000;
constexpr double kMostDramWatts = 500;
// Firmware says "unknown" with 0 or with all bits set, which reads as 65,535 W or as 4.29 MW.
constexpr double kLeastNodeWatts = 1;
constexpr double kMostNodeWatts = 30'000;
constexpr double kLongestPauseSeconds = 3600;
// A driver may be loaded after we start.
constexpr int64_t kPollsBetweenSearches = 20;

absl::StatusOr<double> Believable(absl::StatusOr<double> watts) {
  if (!watts.ok() || (*watts >= kLeastNodeWatts && *watts <= kMostNodeWatts)) return watts;
  return absl::OutOfRangeError(fmt::format("it reads {:.0f} W, which cannot be right", *watts));
}

absl::Status NoReadingIn(const std::string& sysfs, const std::string& file) {
  return absl::UnavailableError(fmt::format("{}/{} gives no reading", sysfs, file));
}

}  // namespace

void MeterReader::Add(const char* name, std::optional<Step> step) {
  Step& total = totals_[name];
  if (!step) return;
  total.joules += step->joules;
  total.seconds += step->seconds;
}

absl::Status MeterReader::ReadRapl(const Directory& sys) {
  std::vector<Counter> counters;
  for (const RaplZone& zone : files_.rapl) {
    const Amount joules = Times(sys.Number(zone.file.c_str()), 1e-6);
    if (!joules && sys.IsDenied(zone.file)) {
      return absl::PermissionDeniedError(
          "this user may not read its counters; to allow that, copy "
          "share/batchsight/permissions/60-batchsight-rapl.rules to /etc/udev/rules.d/ and run "
          "`udevadm trigger --subsystem-match=powercap`");
    }
    if (!joules) return NoReadingIn(sysfs_, zone.file);
    counters.push_back(
        {*joules, zone.range_joules, zone.is_dram ? kMostDramWatts : kMostPackageWatts});
  }
  Add("rapl", rapl_steps_.Next(clock_.Steady(), std::move(counters)));
  return absl::OkStatus();
}

absl::Status MeterReader::ReadCray(const Directory& sys) {
  const Amount joules = ParseCrayEnergy(sys.Read(files_.cray.c_str()).value_or(""));
  if (!joules) return NoReadingIn(sysfs_, files_.cray);
  Add("cray", cray_steps_.Next(clock_.Steady(), {{*joules, std::nullopt, kMostNodeWatts}}));
  return absl::OkStatus();
}

absl::StatusOr<double> MeterReader::AcpiWatts(const Directory& sys) const {
  // Some machines have one for each socket and each supply rail, and those overlap.
  if (files_.acpi.size() > 1) {
    return absl::FailedPreconditionError(fmt::format(
        "there are {} meters, and none is known to cover the whole node", files_.acpi.size()));
  }
  const Amount microwatts = sys.Number(files_.acpi.front().c_str());
  if (!microwatts) return NoReadingIn(sysfs_, files_.acpi.front());
  return *microwatts / 1e6;
}

absl::StatusOr<double> MeterReader::IpmiWatts() const {
  const absl::StatusOr<std::string> output =
      RunForOutput(*ipmi_, {.name = "ipmitool", .argv = {"ipmitool", "dcmi", "power", "reading"}});
  if (output.ok()) return ParseDcmiPower(*output);
  // ipmitool says the same whether the device is missing or closed to this user.
  if (!Contains(MessageOf(output.status()), "Could not open device")) return output.status();
  return absl::PermissionDeniedError(
      "ipmitool cannot open /dev/ipmi0; load the module ipmi_devintf, copy "
      "share/batchsight/permissions/60-batchsight-ipmi.rules to /etc/udev/rules.d/ and run "
      "`udevadm trigger --subsystem-match=ipmi`");
}

// Faulty firmware logs a kernel error at each attempt, so attempts that fail grow rarer.
template <typename Watts>
absl::Status MeterReader::ReadPower(const char* name, PowerMeter& meter, Watts read) {
  if (clock_.Steady() < meter.paused_until) return meter.problem;
  const absl::StatusOr<double> watts = Believable(read());
  const double now = clock_.Steady();
  meter.problem = watts.status();
  if (watts.ok()) {
    meter.pause_seconds = 0;
    Add(name, meter.steps.Next(now, *watts));
  } else {
    meter.paused_until = now + meter.pause_seconds;
    meter.pause_seconds =
        std::clamp(2 * meter.pause_seconds, kLongestPollSeconds, kLongestPauseSeconds);
  }
  return meter.problem;
}

absl::StatusOr<Parsed<EnergyMeter>> MeterReader::operator()() {
  const Directory sys(sysfs_);
  if (polls_++ % kPollsBetweenSearches == 0) {
    MeterFiles found = FindMeterFiles(sys);
    if (found.rapl != files_.rapl) rapl_steps_ = {};
    files_ = std::move(found);
  }

  Parsed<EnergyMeter> parsed;
  const auto note = [&](std::string_view name, const absl::Status& status) {
    if (status.ok()) return;
    parsed.warning +=
        fmt::format("{}the meter {} is not read: {}", parsed.warning.empty() ? "" : ". Also, ",
                    name, MessageOf(status));
  };
  if (!files_.rapl.empty()) note("rapl", ReadRapl(sys));
  if (!files_.cray.empty()) note("cray", ReadCray(sys));
  if (!files_.acpi.empty())
    note("acpi", ReadPower("acpi", acpi_meter_, [&] { return AcpiWatts(sys); }));
  if (ipmi_ != nullptr) note("ipmi", ReadPower("ipmi", ipmi_meter_, [&] { return IpmiWatts(); }));
  if (absl::IsCancelled(ipmi_meter_.problem)) return ipmi_meter_.problem;

  for (const auto& [name, total] : totals_)
    parsed.records.push_back({name, total.joules, total.seconds});
  return parsed;
}

}  // namespace batchsight::energy
