#include "fmt/format.h"
#include "gmock/gmock.h"
#include "scrapers/storage/formats.h"
#include "scrapers/storage/storage_reader.h"
#include "tests/scrapers/host/machine.h"
#include "tests/support/moving_clock.h"

namespace batchsight::storage {
namespace {

using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Optional;
using ::testing::Pair;

struct Mount {
  std::string source;
  std::string point;
  int minor;
  int age;
  int read;
};

class StorageTest : public ::testing::Test {
 protected:
  // The bytes read, by name, 15 seconds after the last poll.
  std::map<std::string, double> Poll(const std::vector<Mount>& mounts = {}) {
    std::string info = "1 0 8:1 / / rw - ext4 /dev/sda1 rw\n";
    std::string stats = "device /dev/sda1 mounted on / with fstype ext4\n";
    for (const Mount& mount : mounts) {
      info += fmt::format(
          "2 1 0:40 / {0} rw - autofs auto.home rw\n3 2 0:{1} / {0} rw shared:1 - nfs4 {2} rw\n",
          mount.point, mount.minor, mount.source);
      stats += fmt::format(
          "device auto.home mounted on {1} with fstype autofs\n"
          "device {0} mounted on {1} with fstype nfs4 statvers=1.1\n\tage:\t{2}\n"
          "\tbytes:\t1 2 3 4 {3} 6 7 8\n",
          mount.source, mount.point, mount.age, mount.read);
    }
    machine_.Write("proc/self/mountinfo", info);
    machine_.Write("proc/self/mountstats", stats);
    clock_.Advance(15);
    const Parsed<SharedStorage> parsed = reader_().value();
    warning_ = parsed.warning;
    std::map<std::string, double> read;
    for (const SharedStorage& each : parsed.records) read[each.name] = each.traffic.read_bytes;
    return read;
  }

  void Lustre(const std::string& directory, int read) {
    machine_.Write(
        directory + "/stats",
        fmt::format("snapshot_time 1.5 secs.usecs\nread_bytes 1 samples [bytes] 0 9 {}\n", read));
  }

  testing::Machine machine_;
  testing::MovingClock clock_{1000};
  StorageReader reader_{machine_.paths(), clock_};
  std::string warning_;
};

TEST_F(StorageTest, ASuperblockCountsOnceAndTwoThatLookAlikeCountTwice) {
  const auto mounts = [](int read) {
    return std::vector<Mount>{{"nas:/home/alice", "/home/alice", 50, 900, read},
                              {"nas:/home/bob", "/home/bob", 50, 900, read},
                              {"nas:/apps", "/apps", 51, 900, read},
                              {"[fd00::1]:/data", "/apps", 52, 900, read}};
  };
  EXPECT_THAT(Poll(mounts(1000)), ElementsAre(Pair("[fd00::1]", 0), Pair("nas", 0)));
  EXPECT_THAT(Poll(mounts(1100)), ElementsAre(Pair("[fd00::1]", 100), Pair("nas", 200)));
}

TEST_F(StorageTest, TotalsOutlastMountsAndANewMountCountsFromItsStart) {
  Poll({{"nas:/a", "/a", 50, 900, 1000}});
  EXPECT_THAT(Poll({{"nas:/a", "/a", 50, 915, 1010}}), ElementsAre(Pair("nas", 10)));
  // Another superblock has taken its number.
  EXPECT_THAT(Poll({{"nas:/b", "/b", 50, 4, 2000}}), ElementsAre(Pair("nas", 2010)));
  EXPECT_THAT(Poll(), ElementsAre(Pair("nas", 2010)));
  EXPECT_THAT(Poll({{"nas:/b", "/b", 50, 9, 5}}), ElementsAre(Pair("nas", 2015)));
}

TEST_F(StorageTest, AnOldMountThatOneListingMissedIsNotCountedAgain) {
  Poll({{"nas:/a", "/a", 50, 900, 1000}});
  Poll();
  EXPECT_THAT(Poll({{"nas:/a", "/a", 50, 930, 1000}}), ElementsAre(Pair("nas", 0)));
}

TEST_F(StorageTest, NamesAreBounded) {
  Poll();
  std::vector<Mount> mounts;
  mounts.reserve(1000);
  for (int i = 0; i < 1000; ++i)
    mounts.push_back({fmt::format("pc{}:/", i), fmt::format("/net/{}", i), 100 + i, 1, 1});
  const auto read = Poll(mounts);
  EXPECT_EQ(read.size(), 33U);
  EXPECT_EQ(read.at("other"), 968);
}

TEST_F(StorageTest, LustreAddsUpItsMountsAndSurvivesClearing) {
  Lustre("sys/kernel/debug/lustre/llite/my-fs-ffff01", 500);
  Lustre("proc/fs/lustre/llite/my-fs-ffff02", 500);
  Poll();
  Lustre("sys/kernel/debug/lustre/llite/my-fs-ffff01", 600);
  Lustre("proc/fs/lustre/llite/my-fs-ffff02", 20);
  EXPECT_THAT(Poll(), ElementsAre(Pair("my-fs", 120)));
}

TEST_F(StorageTest, LustreHasNoFigureWhileItsCountersAreClosedAndStartsAtZeroAfter) {
  machine_.Write("sys/fs/lustre/llite/scratch-ffff01/uuid");
  EXPECT_THAT(Poll(), IsEmpty());
  EXPECT_THAT(warning_, HasSubstr("lustre.conf"));
  Lustre("sys/fs/lustre/llite/scratch-ffff01", 500);
  EXPECT_THAT(Poll(), ElementsAre(Pair("scratch", 0)));
}

TEST(NfsMounts, CountWhatWentToTheServerAndNotTheUpkeepOfItsSession) {
  EXPECT_THAT(ParseNfsMounts("device nfsd mounted on /proc/fs/nfsd with fstype nfsd\n"
                             "device a:/x mounted on /my\\040x with fstype nfs statvers=1.1\n"
                             "\tage:\t7\n\tbytes:\t1 2 3 4 5 6 7 8\n\tper-op statistics\n"
                             "\t READ: 10 11 0\n\t WRITE: 20 21 0\n\t GETATTR: 300 1 0\n"
                             "\t OPEN: 40 1 0\n\t SEQUENCE: 5000 1 0\n\t READ_PLUS: 1 1 0\n"),
              ElementsAre(FieldsAre("a", "/my\\040x", 7, Optional(FieldsAre(5, 6, 11, 20, 340)))));
}

TEST(LustreStats, GiveBytesAndOperations) {
  EXPECT_THAT(ParseLustreStats("snapshot_time  1.5 secs.nsecs\nelapsed_time  9.1 secs.nsecs\n"
                               "read_bytes  3 samples [bytes] 1 4096 5000 99\n"
                               "write_bytes  2 samples [bytes] 1 9 10 82\n"
                               "read  3 samples [usecs] 1 2 4 6\nopen  7 samples [regs]\n"
                               "getattr  20 samples [usecs] 1 2 30 50\n"
                               "inode_permission  900 samples [regs]\n"),
              Optional(FieldsAre(5000, 10, 3, 2, 27)));
  EXPECT_FALSE(ParseLustreStats(""));
  EXPECT_FALSE(ParseLustreStats("snapshot_time 1.5\nread_bytes 3 samples [bytes] 1 40"));
}

}  // namespace
}  // namespace batchsight::storage
