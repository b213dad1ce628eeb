#include "exporter/digest/sending.h"

#include <fstream>

#include "exporter/digest/period.h"
#include "gmock/gmock.h"
#include "tests/support/files.h"

namespace batchsight::digest {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using Result = mail::Delivery::Result;

constexpr double kMonday = 1'789'948'800;  // 21 September 2026, UTC.
constexpr Period kLastWeek{kMonday - 7 * kDay, kMonday};

class SendingTest : public ::testing::Test {
 public:
  // One run, with the log opened anew. Returns the statuses.
  std::vector<std::string> Run(const std::vector<std::string>& users, Period period = kLastWeek,
                               double now = kMonday) {
    DeliveryLog log = Open();
    std::vector<Outgoing> messages;
    messages.reserve(users.size());
    for (const std::string& user : users) messages.push_back({{user, period}, {.to = user}});
    tried_.clear();
    const SendMessage send = [&](const mail::Message& message) {
      tried_.push_back(message.to);
      if (message.to == crashes_at_) throw std::runtime_error("power cut");
      return mail::Delivery{results_[message.to]};
    };
    EXPECT_TRUE(SendAll(messages, log, send, now).ok());
    std::vector<std::string> statuses;
    statuses.reserve(messages.size());
    for (const Outgoing& each : messages) statuses.push_back(each.status);
    return statuses;
  }

  DeliveryLog Open() { return DeliveryLog::Open(directory_.path()).value(); }
  void Append(const char* text) {
    std::ofstream(directory_.path() / "digest.log", std::ios::app) << text;
  }

  testing::TempDirectory directory_;
  std::map<std::string, Result> results_;
  std::string crashes_at_;
  std::vector<std::string> tried_;
};

TEST_F(SendingTest, NobodyGetsAnyPartOfAPeriodTwice) {
  EXPECT_THAT(Run({"a"}), ElementsAre("sent"));
  EXPECT_THAT(Run({"a", "b"}), ElementsAre("sent before", "sent"));
  EXPECT_THAT(Run({"a"}, {kMonday - 1, kMonday + kDay}), ElementsAre("sent before"));
  EXPECT_THAT(tried_, IsEmpty());
  EXPECT_THAT(Run({"a"}, {kMonday, kMonday + kDay}), ElementsAre("sent"));
}

TEST_F(SendingTest, ARefusalIsTriedAgainAndSilenceIsNot) {
  results_ = {{"a", Result::kRefused}, {"b", Result::kUnsure}};
  EXPECT_THAT(Run({"a", "b", "c"}), ElementsAre("failed", "unsure", "sent"));
  results_.clear();
  Run({"a", "b", "c"});
  EXPECT_THAT(tried_, ElementsAre("a"));
}

TEST_F(SendingTest, AServerThatIsDownIsTriedOnceAndAllStayOwed) {
  results_ = {{"a", Result::kUnavailable}};
  EXPECT_THAT(Run({"a", "b"}), ElementsAre("failed", "failed"));
  EXPECT_THAT(tried_, ElementsAre("a"));
  const std::vector<DigestRequest> owed = OwedRequests(Open(), {{kMonday, kMonday + 7 * kDay}});
  ASSERT_EQ(owed.size(), 1);
  EXPECT_EQ(owed[0].period, kLastWeek);
  EXPECT_THAT(owed[0].only, ElementsAre("a", "b"));
}

TEST_F(SendingTest, ACrashRepeatsNothingAndLosesNoLaterMessage) {
  crashes_at_ = "b";
  EXPECT_THROW(Run({"a", "b", "c"}), std::runtime_error);
  Append("sent\t2026-09-21T0");
  EXPECT_THAT(OwedRequests(Open(), {}).at(0).only, ElementsAre("c"));
  EXPECT_THAT(Run({"a", "b", "c"}), ElementsAre("sent before", "sent before", "sent"));
  DeliveryLog log = Open();
  const std::vector<Outgoing> closed = CloseStaleEntries(log, kMonday).value();
  ASSERT_EQ(closed.size(), 1);
  EXPECT_EQ(closed[0].entry.user, "b");
  EXPECT_THAT(CloseStaleEntries(log, kMonday).value(), IsEmpty());
}

TEST_F(SendingTest, ItGivesUpFourWeeksAfterTheFirstTry) {
  results_ = {{"a", Result::kRefused}};
  Run({"a"});
  Run({"a"}, kLastWeek, kMonday + 27 * kDay);
  DeliveryLog log = Open();
  EXPECT_THAT(CloseStaleEntries(log, kMonday + 28 * kDay).value(), IsEmpty());
  EXPECT_EQ(CloseStaleEntries(log, kMonday + 29 * kDay).value().at(0).status, "given up");
  EXPECT_THAT(OwedRequests(log, {}), IsEmpty());
}

TEST_F(SendingTest, TheLogKeepsAnyNameAndTheFilter) {
  const LogEntry entry{"a\tb\nc", kLastWeek, {.queue = "x=\ty"}};
  ASSERT_TRUE(Open().Note({&entry, 1}, kMonday).ok());
  const DigestRequest owed = OwedRequests(Open(), {}).at(0);
  EXPECT_THAT(owed.only, ElementsAre("a\tb\nc"));
  EXPECT_EQ(owed.match, entry.match);
}

TEST_F(SendingTest, TheLogRefusesASecondRunAndWhatItCannotRead) {
  const auto refusal = [&] { return DeliveryLog::Open(directory_.path()).status().ToString(); };
  {
    const DeliveryLog first = Open();
    EXPECT_THAT(refusal(), HasSubstr("another"));
  }
  Append("sent yesterday\n");
  EXPECT_THAT(refusal(), HasSubstr("digest.log:2"));
  std::ofstream(directory_.path() / "digest.log") << "batchsight digest log, version 2\n";
  EXPECT_THAT(refusal(), HasSubstr("upgrade"));
}

TEST(DigestPeriod, IsTheSameAllWeek) {
  const auto at = [](double now, CalendarUnit unit = CalendarUnit::kWeek, Instant from = {}) {
    return DigestPeriod(from, {}, unit, now, absl::UTCTimeZone()).value();
  };
  EXPECT_EQ(at(kMonday), kLastWeek);
  EXPECT_EQ(at(kMonday + 7 * kDay - 1), kLastWeek);
  EXPECT_EQ(at(kMonday - 1).to, kLastWeek.from);
  EXPECT_EQ(at(kMonday, CalendarUnit::kMonth), (Period{kMonday - 51 * kDay, kMonday - 20 * kDay}));
  EXPECT_EQ(at(kMonday + kHour, CalendarUnit::kWeek, kLastWeek.from), kLastWeek);
}

TEST(DigestPeriod, FollowsLocalMidnightOverAChangeOfTheClocks) {
  absl::TimeZone berlin;
  ASSERT_TRUE(absl::LoadTimeZone("Europe/Berlin", &berlin));
  // The clocks went back on Sunday, 25 October.
  EXPECT_EQ(DigestPeriod({}, {}, CalendarUnit::kWeek, kMonday + 36 * kDay, berlin).value(),
            (Period{kMonday + 28 * kDay - 2 * kHour, kMonday + 35 * kDay - kHour}));
}

}  // namespace
}  // namespace batchsight::digest
