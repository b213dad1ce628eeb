#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "exporter/ledger/counter_row.h"
#include "exporter/ledger/database.h"
#include "scrapers/model/owner.h"

namespace batchsight {

using OwnerId = int64_t;
inline constexpr OwnerId kNobody = 0;  // The owner whose every field is empty.

struct OwnerBudget {
  size_t limit = 5000;
  // Owners with the same key share their series, and so one place in the budget.
  std::function<std::string(const Owner&)> shown_key;
};

// Every owner that the ledger has seen. Each is admitted to the counters or folded into (other) at
// first sight, for good; records keep the real one either way.
class Owners {
 public:
  // `database` outlives this.
  Owners(Database& database, OwnerBudget budget);

  OwnerId IdOf(const Owner& owner);
  const std::shared_ptr<const Owner>& Get(OwnerId id) const { return At(id).owner; }
  // Whose counters it adds to: its own, or those of its queue's (other).
  OwnerId CountedAs(OwnerId id) const { return At(id).counted_as; }
  size_t folded() const { return folded_; }

 private:
  struct Entry {
    std::shared_ptr<const Owner> owner;
    OwnerId counted_as;
  };

  const Entry& At(OwnerId id) const;
  const std::string& KeyOf(const Owner& owner);
  std::string ShownKey(const Owner& owner);
  OwnerId Index(const Owner& owner, std::optional<OwnerId> counted_as);

  Database& database_;
  const OwnerBudget budget_;
  std::vector<Entry> entries_;  // By id.
  std::unordered_map<std::string, OwnerId> ids_;
  std::unordered_set<std::string> admitted_;
  size_t folded_ = 0;
  std::string key_;  // Kept to reuse its storage.
};

}  // namespace batchsight
