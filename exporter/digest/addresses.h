#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace batchsight::digest {

struct AddressBook {
  // The table's entry, or else USER@domain. Empty if there is neither, or that is no address.
  std::string Of(const std::string& user) const;

  std::map<std::string, std::string, std::less<>> table;
  std::string domain;
};

// A user and an address on each line. Errors name `path` and the line, and quote nobody.
absl::StatusOr<AddressBook> ParseAddressTable(std::string_view text, std::string_view path);

}  // namespace batchsight::digest
