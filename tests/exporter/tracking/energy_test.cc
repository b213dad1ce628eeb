#include <random>

#include "exporter/accounting/measures.h"
#include "exporter/energy/node_meters.h"
#include "re2/re2.h"
#include "tests/exporter/tracking/energy_rig.h"

namespace batchsight {
namespace {

using testing::EnergyRig;
using testing::MeteredMachine;

class EnergySplit : public ::testing::Test, public EnergyRig {
 public:
  MeteredMachine& node() { return machines["n1"]; }
  double Joules(std::string_view user) const { return Shown(kEnergyCounters, user); }
  double Unallocated() const { return Shown(kUnallocatedEnergyCounters); }
};

TEST_F(EnergySplit, IdlePowerGoesByAllocationAndTheRestByUse) {
  options.factors = {.pue = 1.5, .grams_per_kwh = 200};
  Pass(2);
  Start("busy", {"n1"}, 1, 1);
  Start("sleeps", {"n1"}, 2, 0);
  node().watts = 300;
  Pass(10);
  EXPECT_NEAR(Joules("busy"), (25 + 200) * 600, 1e-3);
  EXPECT_NEAR(Joules("sleeps"), 50 * 600, 1e-3);
  EXPECT_NEAR(Unallocated(), 100 * 60 + 25 * 600, 1e-3);
  EXPECT_NEAR(Shown(kUnallocatedEnergyCounters, "", 1), 100 * 60, 1e-3);
  EXPECT_NEAR(Shown(kEnergyCounters, "sleeps", kGrams), 30'000 / 3.6e6 * 1.5 * 200, 1e-9);
  EXPECT_NEAR(Shown(kEnergyCounters, "sleeps", kMeteredCpuSeconds), 1200, 1e-6);
  EXPECT_NEAR(*SummaryOf("busy")->use.energy_joules, 135'000, 1e-3);
  EXPECT_NEAR(*SummaryOf("busy")->use.metered_seconds, 600, 1e-6);
}

TEST_F(EnergySplit, AJobThatSleepsAloneIsNotChargedForOtherWork) {
  Pass(2);
  Start("sleeps", {"n1"}, 1, 0);
  node().watts = 300;
  Pass(1);
  EXPECT_NEAR(Joules("sleeps"), 75 * 60, 1e-3);
}

TEST_F(EnergySplit, AGivenIdlePowerHoldsOnANodeThatWasNeverIdle) {
  options.idle = {{std::make_shared<RE2>("n.*"), 100}};
  node().watts = 300;
  Start("busy", {"n1"}, 2, 2);
  Start("sleeps", {"n1"}, 2, 0);
  Pass(2);
  EXPECT_NEAR(Joules("busy"), 250 * 60, 1e-3);
  EXPECT_NEAR(Joules("sleeps"), 50 * 60, 1e-3);
}

TEST_F(EnergySplit, ACardIsTakenOutOfAMeterThatIncludesItAndAddedToOneThatDoesNot) {
  // The CPUs take 100 W in each case, and the cards 200 W and 50 W.
  for (const auto& [name, meter, watts] :
       {std::tuple("n1", Meter::kCray, 350), {"n2", Meter::kRapl, 100}}) {
    const std::string holder = std::string("holds on ") + name;
    machines[name] = {meter,
                      1.0 * watts,
                      {{"0", 200}, {"1", 50}},
                      {{.gpu = "0", .jobs = {holder}}, {.gpu = "1"}}};
    Start(holder, {name}, 1, 0, 1);
  }
  Start("never touches it", {"n2"}, 1, 0, 1);
  Pass(2);
  EXPECT_NEAR(Joules("holds on n1"), 225 * 60, 1e-3);
  EXPECT_NEAR(Joules("holds on n2"), 225 * 60, 1e-3);
  EXPECT_NEAR(Joules("never touches it"), 75 * 60, 1e-3);
  EXPECT_NEAR(Shown(kMeteredEnergyCounter), 700 * 60, 1e-3);
}

TEST_F(EnergySplit, SlicesShareACardAndAJobWithoutOneIsNotMeteredByIt) {
  node() = {Meter::kGpu,
            0,
            {{"0", 300}},
            {{.gpu = "0", .mig = "0", .jobs = {"slice"}},
             {.gpu = "0", .mig = "1"},
             {.gpu = "0", .mig = "2"}}};
  Start("slice", {"n1"}, 1, 1, 1);
  Start("cpu", {"n1"}, 1, 1);
  Pass(2);
  EXPECT_NEAR(Joules("slice"), 100 * 60, 1e-3);
  EXPECT_EQ(SummaryOf("slice")->use.metered_seconds, 0);
  EXPECT_FALSE(SummaryOf("cpu")->use.energy_joules);
}

TEST_F(EnergySplit, CardsThatKeepDrawingMoreThanTheMeterAreNotInIt) {
  node() = {Meter::kGpu, 300, {{"0", 2400}}, {{.gpu = "0", .jobs = {"gpu"}}}};
  lists_watts = true;
  Start("gpu", {"n1"}, 2, 1, 1);
  Start("cpu", {"n1"}, 2, 1);
  Pass(3);
  EXPECT_FALSE(SummaryOf("cpu")->use.energy_joules);
  Pass(2);
  Restart();
  node().card_watts["0"] = 50;
  Pass(1);
  const double before = Joules("gpu");
  Pass(1);
  EXPECT_NEAR(Joules("gpu") - before, (150 + 50) * 60, 1e-3);
}

TEST_F(EnergySplit, TheWorkOfJobsThatWereNeverSeenIsUnallocated) {
  Pass(2);
  Start("long", {"n1"}, 1, 1);
  node().watts = 500;
  node().busy_cpus = 4;
  Pass(1);
  EXPECT_NEAR(Joules("long"), (25 + 100) * 60, 1e-3);
}

TEST(NodeMeters, DoNotCountAgainTheTimeForWhichALesserMeterStoodIn) {
  NodeMeters meters;
  const auto read = [&](double time, double ipmi_seconds) {
    EnergyEvidence evidence{.read_at = 1e9 + time};
    evidence.meters.at(static_cast<size_t>(Meter::kIpmi)) = {300 * ipmi_seconds, ipmi_seconds};
    evidence.meters.at(static_cast<size_t>(Meter::kRapl)) = {100 * time, time};
    return meters.Read("n1", evidence, 1e9 + time, {}, {}).value_or(NodeEnergy()).Total();
  };
  read(600, 600);
  EXPECT_EQ(read(660, 660), 300 * 60);
  EXPECT_EQ(read(720, 660), 100 * 60);
  EXPECT_EQ(read(780, 780), 300 * 60);
}

TEST_F(EnergySplit, WithoutTheNodeRoleTheSchedulersPowerIsSplit) {
  has_node_role = false;
  lists_watts = true;
  Pass(2);
  Start("half", {"n1"}, 2, 1);
  Pass(5);
  jobs.clear();
  Pass(1);
  // It is taken to have ended halfway between two listings.
  EXPECT_NEAR(Joules("half"), 50 * 330, 1e-3);
  EXPECT_NEAR(*ended.at("half").energy_joules, 50 * 330, 1e-3);
  EXPECT_NEAR(Joules("") + Unallocated(), 100 * 420, 1e-3);
}

TEST_F(EnergySplit, TheSchedulersPowerIsNotAddedToTheNodesOwnMeter) {
  lists_watts = true;
  Pass(3);
  node().reports = false;
  Pass(20);
  node().reports = true;
  Pass(3);
  // The minute in which its own meter comes back is not counted.
  EXPECT_NEAR(Shown(kMeteredEnergyCounter), 100 * 60 * 24, 1e-3);
}

TEST_F(EnergySplit, AJobOnANodeWithNoMeterHasNoFigure) {
  node().meter = Meter::kGpu;
  Start("1", {"n1"}, 1, 1);
  Pass(3);
  EXPECT_FALSE(SummaryOf("1")->use.energy_joules);
  EXPECT_TRUE(std::ranges::none_of(
      counters, [](const CounterRow& row) { return row.kind == kEnergyCounters; }));
}

TEST(JobEnergy, SlurmsFigureCountsOnlyForAJobThatHadItsNodesToItself) {
  FinishedJob job{.energy_joules = 9000, .shares_energy = true, .start_time = 0, .end_time = 1000};
  EXPECT_FALSE(EnergyOf(job).joules);
  job.measured = {.energy_joules = 1000, .metered_seconds = 500};
  EXPECT_EQ(EnergyOf(job).joules, 1000);
  EXPECT_EQ(EnergyOf(job).share, 0.5);
  job.shares_energy = false;
  EXPECT_EQ(EnergyOf(job).joules, 9000);
  job.measured.metered_seconds = 990;
  EXPECT_EQ(EnergyOf(job).joules, 1000);
}

// Jobs come and go, nodes and the exporter fall silent and restart. RAPL's wraps are undone on the
// node: see tests/scrapers/energy.
class EnergyMix {
 public:
  explicit EnergyMix(unsigned seed) : random_(seed) {
    rig_.machines = {{"n0", {Meter::kCray, 900, {{"0", 100}, {"1", 100}}}},
                     {"n1", {Meter::kRapl, 200, {{"0", 100}}}},
                     {"n2", {Meter::kIpmi, 300}}};
    rig_.Pass(5);
  }

  void Run() {
    double metered = 4 * 60 * (900 + 300 + 300);
    for (int minute = 0; minute < 120; ++minute) {
      const bool is_last = minute == 119;
      ChangeJobs(minute);
      for (auto& [name, machine] : rig_.machines) metered += 60 * ChangeMachine(machine, is_last);
      if (OneIn(8) || is_last) rig_.is_away = !is_last && !rig_.is_away && OneIn(2);
      if (rig_.is_away) rig_.Restart();
      const std::vector<CounterRow> before = rig_.counters;
      rig_.Pass(1);
      for (size_t row = 0; row < before.size(); ++row) {
        for (size_t i = 0; i < before[row].values.size(); ++i)
          ASSERT_GE(rig_.counters[row].values[i], before[row].values[i]) << before[row].kind;
      }
    }
    EXPECT_GT(rig_.Shown(kEnergyCounters), metered / 20);
    EXPECT_NEAR(rig_.Shown(kEnergyCounters) + rig_.Shown(kUnallocatedEnergyCounters), metered,
                metered / 1000);
  }

 private:
  bool OneIn(unsigned times) { return random_() % times == 0; }
  double UpTo(unsigned most) { return static_cast<double>(random_() % (most + 1)); }

  void ChangeJobs(int minute) {
    std::erase_if(rig_.jobs, [&](const auto&) { return OneIn(10); });
    if (!OneIn(2)) return;
    std::vector<std::string> nodes = {"n" + std::to_string(random_() % 2)};
    if (OneIn(3)) nodes.emplace_back("n2");
    const std::string id = std::to_string(1000 + minute);
    if (OneIn(2)) rig_.machines[nodes.front()].gpus = {{.gpu = "0", .jobs = {id}}};
    rig_.Start(id, nodes, 1 + UpTo(5), UpTo(3), UpTo(2));
  }

  // Returns its power, with each card counted once.
  double ChangeMachine(MeteredMachine& machine, bool must_report) {
    // What a node role had counted since its last scrape is lost with it.
    if (machine.reports && !rig_.is_away && machine.seconds >= 300 && OneIn(20)) {
      machine.RestartNodeRole();
      machine.reports = true;
    } else {
      machine.reports = must_report || machine.seconds < 300 || !OneIn(machine.reports ? 10 : 2);
    }
    double cards = 0;
    for (auto& [card, watts] : machine.card_watts) cards += watts = 50 + UpTo(300);
    const double host = 100 + UpTo(400);
    machine.watts = host + (machine.meter == Meter::kRapl ? 0 : cards);
    return host + cards;
  }

  std::mt19937 random_;
  EnergyRig rig_;
};

TEST(EnergyProperty, JobsAndUnallocatedAddUpToTheMetersAndNoCounterFalls) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    SCOPED_TRACE(seed);
    EnergyMix(seed).Run();
  }
}

}  // namespace
}  // namespace batchsight
