#include "exporter/ledger/schema.h"

#include <gtest/gtest.h>
#include <sys/resource.h>

#include <csignal>
#include <vector>

#include "tests/support/files.h"

namespace batchsight {
namespace {

std::vector<std::string_view> StepsAndThen(std::string_view step) {
  std::vector<std::string_view> steps(FormatSteps().begin(), FormatSteps().end());
  steps.push_back(step);
  return steps;
}

TEST(LedgerFormat, AMigrationKeepsWhatWasStored) {
  Database database("", Database::Access::kWrite);
  ASSERT_TRUE(Migrate(database, FormatSteps()).ok());
  Remember(database, "kept", 7);
  ASSERT_TRUE(Migrate(database, StepsAndThen("ALTER TABLE facts ADD note DEFAULT 5")).ok());
  EXPECT_EQ(database.QueryNumber("SELECT value + note FROM facts"), 12);
  EXPECT_FALSE(CheckFormat(database, FormatSteps()).ok());
}

TEST(LedgerFormat, AFailedMigrationChangesNothing) {
  const testing::TempDirectory dir;
  const std::string path = dir.path() / "ledger.db";
  {
    Database database(path, Database::Access::kWrite);
    ASSERT_TRUE(Migrate(database, FormatSteps()).ok());
    Remember(database, "kept", 7);
    EXPECT_FALSE(Migrate(database, StepsAndThen("DELETE FROM facts; NO SQL")).ok());
  }
  Database database(path, Database::Access::kRead);
  EXPECT_TRUE(CheckFormat(database, FormatSteps()).ok());
  EXPECT_EQ(RecallNumber(database, "kept"), 7);
}

TEST(LedgerFormat, Format3KeepsEachWaitBelowItsBoundAndDoubtsSlurmsEnergy) {
  Database database("", Database::Access::kWrite);
  ASSERT_TRUE(Migrate(database, FormatSteps().first(2)).ok());
  Remember(database, "scheduler", std::string_view("slurm"));
  database.RunScript(
      "INSERT INTO counters VALUES ('waits', 0, 'q', '1 2 3 4 5 6 7 8 9 10 11 12 *13 99/100');"
      "INSERT INTO finished_jobs (end_time, id, submit_time, start_time, part, owner, outcome, "
      "energy_joules)"
      "  VALUES (3, '1', 1, 2, '', 0, 'completed', 500)");
  ASSERT_TRUE(Migrate(database, FormatSteps()).ok());
  EXPECT_EQ(database.QueryNumber("SELECT shares_energy * energy_joules FROM finished_jobs"), 500);
  EXPECT_EQ(RecallNumber(database, "has_migrated_energy"), 1);
  Rows rows = database.Query("SELECT cells FROM counters");
  ASSERT_TRUE(rows.Next());
  EXPECT_EQ(rows.Text(0),
            "1 0 2 0 0 0 0 3 0 0 0 4 0 0 5 0 0 6 0 0 0 0 7 0 0 8 0 0 9 0 0 10 0 0 0 0 11 0 0 12 "
            "*13 99/100");
}

TEST(LedgerFormat, RefusesAnotherProgramsDatabase) {
  Database database("", Database::Access::kWrite);
  database.RunScript("CREATE TABLE theirs (x)");
  EXPECT_FALSE(Migrate(database, FormatSteps()).ok());
}

TEST(LedgerFormat, AMigrationThatIsKilledMidwayLeavesFormat1) {
  const testing::TempDirectory dir;
  const std::string path = dir.path() / "ledger.db";
  {
    Database database(path, Database::Access::kWrite);
    database.RunScript("PRAGMA journal_mode = WAL");
    ASSERT_TRUE(Migrate(database, FormatSteps().first(1)).ok());
    database.RunScript("INSERT INTO file_cursors VALUES ('a', 1, 2, 3, 0)");
  }
  // The last step outgrows the cache and then the limit, so the kill comes with half of it on disk.
  const auto migrate = [&] {
    Database database(path, Database::Access::kWrite);
    const rlimit size{1 << 20, 1 << 20};
    setrlimit(RLIMIT_FSIZE, &size);
    std::signal(SIGXFSZ, [](int) { std::raise(SIGKILL); });
    Migrate(database, StepsAndThen("INSERT INTO facts VALUES ('big', zeroblob(9000000))"))
        .IgnoreError();
  };
  EXPECT_EXIT(migrate(), ::testing::KilledBySignal(SIGKILL), "");
  Database database(path, Database::Access::kWrite);
  EXPECT_EQ(FormatOf(database), 1U);
  EXPECT_EQ(database.QueryNumber("SELECT position FROM file_cursors"), 2);
  EXPECT_TRUE(Migrate(database, FormatSteps()).ok());
}

}  // namespace
}  // namespace batchsight
