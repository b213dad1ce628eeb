#include "exporter/http/passwords.h"

#include "absl/strings/escaping.h"
#include "gtest/gtest.h"

namespace batchsight {
namespace {

using enum Passwords::Verdict;

std::string Basic(const std::string& credentials) {
  return "Basic " + absl::Base64Escape(credentials);
}

// A test vector of Openwall's crypt_blowfish, for the password "U*U".
const std::map<std::string, std::string> kUsers = {
    {"alice", "$2a$05$CCCCCCCCCCCCCCCCCCCCC.E5YPO9kmyuRGyh0XouQYb4YMJKvyOeW"}};

TEST(Passwords, RememberingOnePasswordAdmitsNoOther) {
  const Passwords passwords(kUsers);
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(passwords.Check(Basic("alice:U*U")), kRight);
    for (const char* wrong : {"alice:U*U*", "alice:", "alice", "Alice:U*U", ":U*U"})
      EXPECT_EQ(passwords.Check(Basic(wrong)), kWrong) << wrong;
  }
}

TEST(Passwords, TheSchemeMayHaveAnyCase) {
  const Passwords passwords(kUsers);
  EXPECT_EQ(passwords.Check("bASIC  " + absl::Base64Escape("alice:U*U")), kRight);
}

}  // namespace
}  // namespace batchsight
