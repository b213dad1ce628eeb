#include <cmath>
#include <random>

#include "fmt/format.h"
#include "gmock/gmock.h"
#include "scrapers/energy/formats.h"
#include "scrapers/energy/meter_reader.h"
#include "tests/scrapers/host/machine.h"
#include "tests/support/moving_clock.h"

namespace batchsight::energy {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

auto Meter(const char* name, double joules, double seconds) {
  return FieldsAre(name, DoubleNear(joules, 1e-6), seconds);
}

class Ipmitool final : public CommandRunner {
 public:
  absl::StatusOr<CommandResult> Run(const Command& /*command*/) override {
    ++calls;
    return CommandResult{
        .out = fmt::format("\n    Instantaneous power reading:                   {} Watts\n"
                           "    Minimum during sampling period:                  6 Watts\n"
                           "    Power reading state is:                   {}\n\n",
                           watts, state)};
  }

  int watts = 0;
  const char* state = "activated";
  int calls = 0;
};

class MeterTest : public ::testing::Test {
 protected:
  void Zone(std::string_view zone, std::string_view name, double joules, double range = 262144) {
    const std::string path = fmt::format("sys/class/powercap/{}/", zone);
    machine_.Write(path + "name", fmt::format("{}\n", name));
    machine_.Write(path + "energy_uj", fmt::format("{:.0f}\n", joules * 1e6));
    machine_.Write(path + "max_energy_range_uj", fmt::format("{:.0f}\n", range * 1e6));
  }

  void Acpi(double watts, const std::string& monitor = "hwmon3") {
    machine_.Write("sys/class/hwmon/" + monitor + "/name", "power_meter\n");
    machine_.Write("sys/class/hwmon/" + monitor + "/device/power1_average",
                   fmt::format("{:.0f}\n", watts * 1e6));
  }

  std::vector<EnergyMeter> After(double seconds) {
    clock_.Advance(seconds);
    Parsed<EnergyMeter> parsed = reader_().value();
    warning_ = parsed.warning;
    return parsed.records;
  }

  testing::Machine machine_;
  testing::MovingClock clock_{1000};
  Ipmitool ipmitool_;
  MeterReader reader_{machine_.paths().sysfs, clock_, nullptr};
  std::string warning_;
};

TEST_F(MeterTest, RaplIsThePackagesAndDramWhateverTheirNumbers) {
  const auto write = [&](double n) {
    Zone("intel-rapl:0", "psys", 4000 * n);
    Zone("intel-rapl:1", "package-0", 1000 * n);
    Zone("intel-rapl:1:0", "core", 700 * n);
    Zone("intel-rapl:1:1", "dram", 30 * n);
    Zone("intel-rapl:2", "package-1-die-0", 200 * n);
    Zone("intel-rapl-mmio:0", "package-0", 1000 * n);
  };
  write(1);
  EXPECT_THAT(After(0), ElementsAre(Meter("rapl", 0, 0)));
  write(2);
  EXPECT_THAT(After(15), ElementsAre(Meter("rapl", 1230, 15)));
}

TEST_F(MeterTest, AWrapCountsButNotAGapInWhichASecondCouldHide) {
  Zone("intel-rapl:0", "package-0", 65000, 65536);
  After(0);
  Zone("intel-rapl:0", "package-0", 2464, 65536);
  EXPECT_THAT(After(15), ElementsAre(Meter("rapl", 3000, 15)));
  Zone("intel-rapl:0", "package-0", 3000, 65536);
  EXPECT_THAT(After(140), ElementsAre(Meter("rapl", 3000, 15)));
  Zone("intel-rapl:0", "package-0", 4000, 65536);
  EXPECT_THAT(After(10), ElementsAre(Meter("rapl", 4000, 25)));
}

TEST_F(MeterTest, AResetAndACounterThatStandsStillAreUnknown) {
  Zone("intel-rapl:0", "package-0", 100'000);
  After(0);
  Zone("intel-rapl:0", "package-0", 5);
  EXPECT_THAT(After(15), ElementsAre(Meter("rapl", 0, 0)));
  EXPECT_THAT(After(15), ElementsAre(Meter("rapl", 0, 0)));
}

TEST_F(MeterTest, AZoneThatCannotBeReadStopsTheWholeMeterUntilItIsBack) {
  Zone("intel-rapl:0", "package-0", 0);
  Zone("intel-rapl:1", "package-1", 0);
  After(0);
  Zone("intel-rapl:0", "package-0", 1000);
  machine_.Write("sys/class/powercap/intel-rapl:1/energy_uj", "");
  EXPECT_THAT(After(15), ElementsAre(Meter("rapl", 0, 0)));
  EXPECT_THAT(warning_, HasSubstr("intel-rapl:1/energy_uj gives no reading"));
  Zone("intel-rapl:1", "package-1", 2000);
  EXPECT_THAT(After(15), ElementsAre(Meter("rapl", 3000, 30)));
}

TEST_F(MeterTest, CraysCounterCoversAnyGapButNotAReset) {
  machine_.Write("sys/cray/pm_counters/energy", "5000000 J 1700000000000000 us\n");
  After(0);
  machine_.Write("sys/cray/pm_counters/energy", "5400000 J\n");
  EXPECT_THAT(After(1000), ElementsAre(Meter("cray", 400'000, 1000)));
  machine_.Write("sys/cray/pm_counters/energy", "7 J\n");
  EXPECT_THAT(After(15), ElementsAre(Meter("cray", 400'000, 1000)));
  EXPECT_EQ(ParseCrayEnergy("350 W"), Amount());
}

TEST_F(MeterTest, PowerIsIntegratedButNotOverAGap) {
  Acpi(200);
  After(0);
  Acpi(400);
  EXPECT_THAT(After(15), ElementsAre(Meter("acpi", 4500, 15)));
  EXPECT_THAT(After(121), ElementsAre(Meter("acpi", 4500, 15)));
  EXPECT_THAT(After(10), ElementsAre(Meter("acpi", 8500, 25)));
}

TEST_F(MeterTest, PowerThatCannotBeRightIsNoMeter) {
  Acpi(4'294'967.295);
  EXPECT_THAT(After(0), IsEmpty());
  EXPECT_THAT(warning_, HasSubstr("4294967 W"));
  Acpi(0);
  EXPECT_THAT(After(15), IsEmpty());
  EXPECT_THAT(warning_, HasSubstr("reads 0 W"));
}

TEST_F(MeterTest, OfSeveralAcpiMetersNoneIsTakenForTheNodes) {
  Acpi(200);
  Acpi(90, "hwmon4");
  EXPECT_THAT(After(0), IsEmpty());
  EXPECT_THAT(warning_, HasSubstr("2 meters"));
}

TEST_F(MeterTest, AFailingPowerMeterIsAskedLessAndLessAndThenRecovers) {
  MeterReader reader(machine_.paths().sysfs, clock_, &ipmitool_);
  ipmitool_.watts = 235;
  ipmitool_.state = "deactivated";
  for (int poll = 0; poll < 63; ++poll, clock_.Advance(15)) {
    const Parsed<EnergyMeter> parsed = reader().value();
    ASSERT_THAT(parsed.records, IsEmpty());
    ASSERT_THAT(parsed.warning, HasSubstr("deactivated"));
  }
  // At 0, 15, 45, 105, 225 and 465 s. The next is at 945 s, which is now.
  EXPECT_EQ(ipmitool_.calls, 6);
  ipmitool_.state = "activated";
  EXPECT_THAT(reader().value().records, ElementsAre(Meter("ipmi", 0, 0)));
  clock_.Advance(10);
  EXPECT_THAT(reader().value().records, ElementsAre(Meter("ipmi", 2350, 10)));
}

TEST(CounterSteps, EachStepIsTheTrueEnergyOfItsTimeWhateverWrapsAndGaps) {
  constexpr double kRanges[] = {262144, 65536};
  std::mt19937 random(1);
  CounterSteps steps;
  double time = 0;
  double used[] = {0, 0};
  for (int poll = 0; poll < 20'000; ++poll) {
    const bool is_gap = random() % 10 == 0;
    const auto seconds = static_cast<double>(is_gap ? 66 + random() % 2000 : 1 + random() % 60);
    time += seconds;
    double truth = 0;
    std::vector<Counter> counters;
    for (int zone = 0; zone < 2; ++zone) {
      const double joules = seconds * static_cast<double>(1 + random() % 1000);
      truth += joules;
      used[zone] += joules;
      counters.push_back({std::fmod(used[zone], kRanges[zone]), kRanges[zone], 1000});
    }
    const std::optional<Step> step = steps.Next(time, counters);
    ASSERT_EQ(step.has_value(), poll > 0 && !is_gap) << poll;
    if (!step) continue;
    ASSERT_THAT(*step, FieldsAre(truth, seconds)) << poll;
  }
}

}  // namespace
}  // namespace batchsight::energy
