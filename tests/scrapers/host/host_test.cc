#include <atomic>
#include <future>
#include <memory>
#include <thread>

#include "gmock/gmock.h"
#include "scrapers/host/filesystem_reader.h"
#include "scrapers/host/host_reader.h"
#include "scrapers/host/procfs.h"
#include "tests/scrapers/host/machine.h"

namespace batchsight::host {
namespace {

using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;

class HostTest : public ::testing::Test {
 protected:
  HostTest() {
    machine_.Write("proc/stat",
                   "cpu  1000 200 300 40000 50 6 7 8 900 0\ncpu0 1 1 1 1\ncpu1 1 1 1 1\n"
                   "btime 1700000000\nprocesses 99999\nprocs_running 3\n");
  }

  Host Read() { return reader_().value().records.at(0); }

  testing::Machine machine_;
  HostReader reader_{machine_.paths()};
};

TEST_F(HostTest, ReadsLoadCpuAndMemory) {
  machine_.Write("proc/loadavg", "1.50 0.75 0.25 3/412 9876\n");
  machine_.Write("proc/meminfo",
                 "MemTotal:       1000 kB\nMemFree:         100 kB\nSwapCached:        7 kB\n"
                 "Cached:          300 kB\nShmemHugePages:    9 kB\nShmem:            20 kB\n");
  const Host host = Read();
  EXPECT_EQ(host.cpus, 2);
  EXPECT_EQ(host.boot_time, 1700000000);
  EXPECT_EQ(host.load1, 1.5);
  EXPECT_EQ(host.load15, 0.25);
  EXPECT_EQ(host.processes, 412);
  EXPECT_EQ(host.processes_running, 3);
  ASSERT_EQ(host.cpu_modes.size(), 8);
  EXPECT_EQ(host.cpu_modes[0].seconds, 10);
  EXPECT_EQ(host.cpu_modes[7].name, "steal");
  EXPECT_EQ(host.cpu_modes[7].seconds, 0.08);
  EXPECT_EQ(host.memory_bytes, 1024000);
  EXPECT_EQ(host.memory_cached_bytes, 307200);
  EXPECT_EQ(host.memory_shared_bytes, 20480);
  EXPECT_EQ(host.memory_available_bytes, std::nullopt);
}

TEST_F(HostTest, AMissingFileLosesOnlyItsOwnFigures) {
  const Parsed<Host> parsed = reader_().value();
  EXPECT_THAT(parsed.warning, HasSubstr("loadavg"));
  EXPECT_EQ(parsed.records.at(0).load1, std::nullopt);
  EXPECT_EQ(parsed.records.at(0).cpus, 2);
}

TEST_F(HostTest, ACpuCounterNeverStepsBack) {
  Read();
  machine_.Write("proc/stat", "cpu  1100 200 300 40000 49 6 7 8 900 0\n");
  const Host host = Read();
  EXPECT_EQ(host.cpu_modes[0].seconds, 11);
  EXPECT_EQ(host.cpu_modes[4].seconds, 0.5);
}

TEST_F(HostTest, CountsTrafficOnceOnTheHardware) {
  machine_.Write("proc/net/dev",
                 "Inter-|   Receive |  Transmit\n face |bytes packets|bytes packets\n"
                 "    lo: 5 5 0 0 0 0 0 0 5 5 0 0 0 0 0 0\n"
                 " bond0: 5 5 0 0 0 0 0 0 5 5 0 0 0 0 0 0\n"
                 "  eno1:123456789012 20 1 0 0 0 0 0 3000 40 2 0 0 0 0 0\n");
  machine_.Write("proc/diskstats",
                 " 259 0 nvme0n1 1 0 10 0 1 0 20 0 0 1500 0 0 0 0 0\n"
                 " 259 1 nvme0n1p1 1 0 10 0 1 0 20 0 0 1500 0\n"
                 " 259 2 nvme0c0n1 1 0 10 0 1 0 20 0 0 1500 0\n"
                 " 253 0 dm-0 1 0 10 0 1 0 20 0 0 1500 0\n");
  for (const char* file : {"class/net/eno1/device", "class/net/bond0/mtu", "block/nvme0n1/device",
                           "block/nvme0c0n1/device", "block/dm-0/size"}) {
    machine_.Write(std::string("sys/") + file);
  }
  machine_.Write("sys/block/nvme0c0n1/hidden", "1\n");
  const Host host = Read();
  ASSERT_THAT(host.network, ElementsAre(Field(&Link::name, "eno1")));
  EXPECT_EQ(host.network[0].received_bytes, 123456789012);
  EXPECT_EQ(host.network[0].sent_bytes, 3000);
  EXPECT_EQ(host.network[0].errors, 3);
  ASSERT_THAT(host.disks, ElementsAre(Field(&Disk::name, "nvme0n1")));
  EXPECT_EQ(host.disks[0].read_bytes, 5120);
  EXPECT_EQ(host.disks[0].written_bytes, 10240);
  EXPECT_EQ(host.disks[0].busy_seconds, 1.5);
}

TEST_F(HostTest, InfinibandCountsInWordsOfFourBytes) {
  const std::string ports = "sys/class/infiniband/mlx5_0/ports/";
  machine_.Write(ports + "1/state", "4: ACTIVE\n");
  machine_.Write(ports + "1/rate", "100 Gb/sec (4X EDR)\n");
  machine_.Write(ports + "1/counters/port_rcv_data", "1000\n");
  machine_.Write(ports + "1/counters/port_xmit_data", "25\n");
  machine_.Write(ports + "1/counters/symbol_error", "2\n");
  machine_.Write(ports + "1/counters/link_downed", "1\n");
  machine_.Write(ports + "2/state", "1: DOWN\n");
  machine_.Write(ports + "2/rate", "10 Gb/sec (4X SDR)\n");
  machine_.Write(ports + "2/counters/port_rcv_data", "N/A (no PMA)\n");
  const std::vector<Link> links = Read().infiniband;
  ASSERT_THAT(links, ElementsAre(Field(&Link::name, "mlx5_0:1"), Field(&Link::name, "mlx5_0:2")));
  EXPECT_EQ(links[0].received_bytes, 4000);
  EXPECT_EQ(links[0].sent_bytes, 100);
  EXPECT_EQ(links[0].errors, 3);
  EXPECT_EQ(links[0].speed_bytes_per_second, 12.5e9);
  EXPECT_EQ(links[1].active, 0);
  EXPECT_EQ(links[1].received_bytes, std::nullopt);
  EXPECT_EQ(links[1].speed_bytes_per_second, std::nullopt);
}

TEST(MountsTest, NamesEachLocalFilesystemOnceAndNoRemoteOne) {
  EXPECT_THAT(ParseLocalMounts("tmpfs / tmpfs rw 0 0\n"
                               "tmpfs /run tmpfs rw 0 0\n"
                               "nas:/home /home nfs4 rw 0 0\n"
                               "10.0.0.1@o2ib:/fs /lustre lustre rw 0 0\n"
                               "/dev/sda1 /local\\040disk xfs rw 0 0\n"
                               "/dev/sda1 /var/spool/job_7 xfs rw 0 0\n"
                               "/dev/sdb1 /data ext4 rw 0 0\n"
                               "nas:/data /data nfs rw 0 0\n"),
              ElementsAre("/", "/local disk"));
}

TEST(FilesystemTest, AHungMountIsAskedOnceAndCostsTheOthersNothing) {
  const testing::Machine machine;
  machine.Write("proc/mounts", "/dev/sda /dead ext4 rw 0 0\n/dev/sdb /well ext4 rw 0 0\n");
  std::promise<void> recover;
  const auto asked = std::make_shared<std::atomic<int>>(0);
  FilesystemReader reader(
      machine.paths(), std::chrono::milliseconds(200),
      [asked, recovered = recover.get_future().share()](const std::string& path) {
        if (path.ends_with("/dead")) {
          ++*asked;
          recovered.wait();
        }
        return Filesystem{.size_bytes = 100};
      });
  // On a loaded machine the healthy mount can miss the time-out too.
  const auto poll_until = [&](size_t count) {
    Parsed<Filesystem> parsed;
    for (int i = 0; i < 6000 && parsed.records.size() != count; ++i) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
      parsed = reader().value();
    }
    return parsed;
  };

  for (int i = 0; i < 3; ++i) {
    const Parsed<Filesystem> parsed = poll_until(1);
    EXPECT_THAT(parsed.records, ElementsAre(Field(&Filesystem::mountpoint, "/well")));
    EXPECT_EQ(parsed.warning, "/dead does not answer");
  }
  EXPECT_LE(*asked, 1);
  recover.set_value();
  EXPECT_EQ(poll_until(2).records.size(), 2);
}

}  // namespace
}  // namespace batchsight::host
