#include "scrapers/io/local_site.h"

#include "tests/support/files.h"

namespace batchsight {
namespace {

TEST(LocalSite, ResolvesIdsAndFallsBackOnTheText) {
  LocalSite site;
  EXPECT_EQ(site.UserName("0"), "root");
  EXPECT_EQ(site.GroupName("0"), "root");
  EXPECT_EQ(site.UserName("3999999999"), "3999999999");
  EXPECT_EQ(site.UserName("alice"), "alice");
}

TEST(LocalSite, ReadsTheLastSettingInAnyCase) {
  const testing::TempDirectory directory;
  const std::string path = directory.path() / "site@1.conf";
  testing::WriteFile(path,
                     "ClusterName=first\r\n clustername = second # "
                     "note\r\n#ClusterName=third\r\nTitle=\"two words\"");
  LocalSite site;
  EXPECT_EQ(site.Setting(path, "ClusterName"), "second");
  EXPECT_EQ(site.Setting(path, "Title"), "two words");
  EXPECT_EQ(site.Setting(path, "Cluster"), std::nullopt);
  EXPECT_EQ(site.FirstLine(path), "ClusterName=first");
  EXPECT_EQ(site.Setting(path + ".absent", "ClusterName"), std::nullopt);
}

}  // namespace
}  // namespace batchsight
