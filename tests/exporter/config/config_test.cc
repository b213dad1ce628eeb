#include "exporter/config/config.h"

#include "exporter/config/duration.h"
#include "gmock/gmock.h"
#include "tests/support/files.h"

namespace batchsight {
namespace {

using ::testing::HasSubstr;

absl::StatusOr<Config> Read(std::string_view text) {
  const testing::TempDirectory directory;
  Config config{.config_file = directory.path() / "c.yml"};
  testing::WriteFile(config.config_file, text);
  if (absl::Status status = ReadConfigFile(config); !status.ok()) return status;
  return config;
}

TEST(Config, AQueueInheritsWhatItDoesNotChange) {
  const ExceptionRules rules = Read(R"(
exceptions:
  queues:
    debug: {overrun: {after: 30m}}
    long: {overrun: {after: never}, idle: {below: 5%}}
  idle: {window: 2h, below: 0.01}
  overrun: {after: 72h, grace: 1m}
  underrun: {before: 3m}
)")
                                   .value()
                                   .metrics.exceptions;
  EXPECT_EQ(rules.For("batch").overrun_after, 72 * 3600);
  EXPECT_EQ(rules.For("debug").overrun_after, 1800);
  EXPECT_EQ(rules.For("debug").overrun_grace, 60);
  EXPECT_EQ(rules.For("debug").underrun_before, 180);
  EXPECT_EQ(rules.For("long").overrun_after, std::nullopt);
  EXPECT_EQ(rules.For("long").idle_below, 0.05);
  EXPECT_EQ(rules.For("long").idle_window, 7200);
}

TEST(Config, EmptyFilesAndSectionsKeepTheDefaults) {
  for (const char* text :
       {"", "# nothing\n", "---\n", "exceptions:\n", "exceptions:\n  overrun:\n    after:\n"}) {
    const Thresholds thresholds = Read(text).value().metrics.exceptions.general;
    EXPECT_EQ(thresholds.overrun_after, std::nullopt) << text;
    EXPECT_EQ(thresholds.overrun_grace, 300) << text;
  }
}

TEST(Config, ReadsFilesSavedOnWindows) {
  const std::string text = "exceptions:\r\n  overrun:\r\n    after: 2h\r\n";
  std::string utf16 = "\xFF\xFE";
  for (const char c : text) utf16 += {c, '\0'};
  for (const std::string& saved : {text, "\xEF\xBB\xBF" + text, utf16,
                                   std::string("# old\rexceptions: {overrun: {after: 2h}}\r")}) {
    EXPECT_EQ(Read(saved).value().metrics.exceptions.general.overrun_after, 7200);
  }
}

TEST(Config, EnergyFactorsAndIdlePower) {
  const EnergyOptions energy = Read(R"(
energy:
  pue: 1.5
  grams_per_kwh: 200
  idle: [{nodes: [a.*, b.*], watts: 90}]
  meters_without_gpus: [ipmi]
)")
                                   .value()
                                   .metrics.energy;
  EXPECT_EQ(energy.factors.Grams(2 * kJoulesPerKwh), 600);
  EXPECT_EQ(energy.factors.Cost(kJoulesPerKwh), std::nullopt);
  EXPECT_EQ(energy.idle.at(1).watts, 90);
  EXPECT_EQ(energy.without_gpus, std::vector{Meter::kIpmi});
  for (const auto& [text, cause] : {std::pair("energy: {pue: 0.3}", "such as 1.3"),
                                    {"energy: {price_per_kwh: -1}", "price_per_kwh"},
                                    {"energy:\n  price_per_kwh: 0,22", "price_per_kwh"},
                                    {"energy: {idle: [{watts: 90}]}", "give `nodes`"},
                                    {"energy: {meters_without_gpus: [cray]}", "expected acpi"}}) {
    EXPECT_THAT(std::string(Read(text).status().message()), HasSubstr(cause));
  }
}

TEST(Config, TheExampleIsValid) {
  EXPECT_EQ(Read(testing::ReadFile("docs/batchsight.example.yml")).status(), absl::OkStatus());
}

TEST(Config, MistakesNameTheLineTheKeyAndTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"\nexeptions: {}", "c.yml:2: exeptions: unknown key"},
      {"exceptions:\n  queues:\n    a: {overrun: {afer: 1h}}",
       ":3: exceptions.queues.a.overrun.afer: unknown key"},
      {"labels: {}\nlabels: {}", ":2: labels: the key appears twice"},
      {"exceptions:\n  overrun:\n    after:2h", "space after the colon"},
      {"exceptions: {overrun: {after: 72}}", "has no unit"},
      {"exceptions: {overrun: {after: 0}}", "would flag every job"},
      {"exceptions: {overrun: {after: [1h]}}", "a single value"},
      {"exceptions: {idle: {below: 2}}", "not a ratio"},
      {"host_groups: {a: 'gpu('}", "not a regular expression"},
      {"host_groups: {a: gpu*}", "write .* for any text"},
      {"host_groups: {a: 'n[01-16]'}", "not a host range"},
      {"labels: {drop: [state]}", "cannot be dropped"},
      {"sources: {job: {interval: 1m}}", "sources.job: unknown key"},
      {"sources: {jobs: {interval: 0s}}", "at least 10ms"},
      {"labels: {}\n---\nlabels: {}", "second document"},
      {"labels:\n\tdrop: [name]", "line 2 is indented with a tab"},
      {"```yaml\nlabels: {}\n```", "line 1 is a Markdown fence"},
      {"exceptions:\n  overrun:\n    after:\u00A01h\n    grace: 1m",
       "line 3 holds a no-break space"},
      {"labels: [", "not valid YAML"},
      {std::string(100000, '['), "not valid YAML"},
      {std::string(2 << 20, '#'), "larger than the limit"},
  };
  for (const auto& [text, message] : cases)
    EXPECT_THAT(Read(text).status().ToString(), HasSubstr(message));
}

TEST(TypedDuration, TakesTheUsualSpellings) {
  for (const char* text : {"90m", "1h30m", "1h 30m", "1.5h", "1.5 Hours", "5400s", " 90 min ",
                           "01:30:00", "0-01:30:00"}) {
    EXPECT_EQ(ParseTypedDuration(text).value_or(-1), 5400) << text;
  }
  EXPECT_EQ(ParseTypedDuration("1w2d").value_or(-1), 9 * 86400);
  EXPECT_EQ(ParseTypedDuration("0").value_or(-1), 0);
}

TEST(TypedDuration, RefusesWhatIsAmbiguousOrWrong) {
  for (const char* text :
       {"", "90", "1:30", "1h30", "-5m", "1,5h", "h", "5 months", "1e9y", "999y", "nan"}) {
    EXPECT_FALSE(ParseTypedDuration(text).ok()) << text;
  }
}

}  // namespace
}  // namespace batchsight
