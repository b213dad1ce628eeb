#include "scrapers/model/shared_owner.h"

#include <mutex>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/hash/hash.h"

namespace batchsight {
namespace {

using Pointer = std::shared_ptr<const Owner>;

// Hashes and compares owners by value, whether or not they are in the pool.
struct ByValue {
  using is_transparent = void;

  static const Owner& Of(const Owner& owner) { return owner; }
  static const Owner& Of(const Pointer& owner) { return *owner; }

  size_t operator()(const auto& owner) const {
    size_t hash = 0;
    for (const OwnerField& field : kOwnerFields) {
      const std::string& value = Of(owner).*field.member;
      if (!value.empty()) hash = absl::HashOf(hash, value);
    }
    return hash;
  }
  bool operator()(const auto& one, const auto& other) const { return Of(one) == Of(other); }
};

class OwnerPool {
 public:
  Pointer Find(const Owner& owner) {
    const std::lock_guard lock(mutex_);
    if (const auto known = owners_.find(owner); known != owners_.end()) return *known;
    if (owners_.size() >= sweep_at_) {
      absl::erase_if(owners_, [](const Pointer& each) { return each.use_count() == 1; });
      sweep_at_ = 2 * owners_.size() + kFewestToSweep;
    }
    return *owners_.insert(std::make_shared<const Owner>(owner)).first;
  }

 private:
  static constexpr size_t kFewestToSweep = 1000;

  std::mutex mutex_;
  absl::flat_hash_set<Pointer, ByValue, ByValue> owners_;
  size_t sweep_at_ = kFewestToSweep;
};

}  // namespace

SharedOwner::SharedOwner() {
  static const SharedOwner nobody{Owner()};
  owner_ = nobody.owner_;
}

SharedOwner::SharedOwner(const Owner& owner) {
  static OwnerPool pool;
  owner_ = pool.Find(owner);
}

}  // namespace batchsight
