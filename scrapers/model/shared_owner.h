#pragma once

#include <memory>

#include "scrapers/model/owner.h"

namespace batchsight {

// An owner that cannot change. Equal ones are one object, as a cluster has far more jobs than
// owners and an Owner is half the size of a Job.
class SharedOwner {
 public:
  SharedOwner();
  SharedOwner(const Owner& owner);  // NOLINT(google-explicit-constructor)

  const Owner& operator*() const { return *owner_; }
  const Owner* operator->() const { return owner_.get(); }
  const Owner* get() const { return owner_.get(); }
  bool operator==(const SharedOwner&) const = default;

 private:
  std::shared_ptr<const Owner> owner_;
};

}  // namespace batchsight
