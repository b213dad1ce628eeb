#include "exporter/digest/addresses.h"

#include "exporter/mail/message.h"
#include "gmock/gmock.h"

namespace batchsight::digest {
namespace {

using ::testing::HasSubstr;

TEST(Addresses, TheTableComesBeforeTheDomain) {
  AddressBook book = ParseAddressTable(
                         "\uFEFFUser;Mail\r\n\"alice\";\"a.smith@example.org\"\r\n\r\n"
                         "b@example.org bob  # on leave\n",
                         "table")
                         .value();
  EXPECT_EQ(book.Of("alice"), "a.smith@example.org");
  EXPECT_EQ(book.Of("bob"), "b@example.org");
  EXPECT_EQ(book.Of("carol"), "");
  book.domain = "hpc.example.org";
  EXPECT_EQ(book.Of("carol"), "carol@hpc.example.org");
  for (const char* odd : {"-oQ/tmp", "a b", "a\nBcc: b", "a@example.org", "a,b", "a%b", ""})
    EXPECT_EQ(book.Of(odd), "") << odd;
}

TEST(Addresses, AMistakeNamesItsLine) {
  for (const char* line : {"bob", "bob,b", "bob,Bob,b@example.org", "alice,other@example.org",
                           "bob,b@example.org,c@example.org"}) {
    const std::string text = std::string("alice,a@example.org\n") + line;
    EXPECT_THAT(ParseAddressTable(text, "table").status().ToString(), HasSubstr("table:2")) << line;
  }
}

TEST(Addresses, ASenderMayHaveAName) {
  EXPECT_EQ(mail::ParseMailbox("\"HPC, Help\" <hpc@example.org>").value().name, "HPC, Help");
  EXPECT_EQ(mail::ParseMailbox("hpc@example.org").value().address, "hpc@example.org");
  EXPECT_FALSE(mail::ParseMailbox("HPC\nBcc: x <hpc@example.org>"));
  EXPECT_FALSE(mail::ParseMailbox("HPC"));
}

}  // namespace
}  // namespace batchsight::digest
