#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>

#include "exporter/web/cache.h"
#include "exporter/web/visit.h"

namespace batchsight::web {

struct PeriodUsage;

// The built-in pages of the cluster role. Thread-safe.
class Pages {
 public:
  static constexpr std::array kPaths = {"/",           "/jobs",       "/jobs/*",
                                        "/nodes",      "/users/*",    "/groups/*",
                                        "/accounts/*", "/projects/*", "/runbooks"};

  Pages();

  SharedDocument Answer(const Visit& visit);

 private:
  SharedDocument Make(const Visit& visit);

  std::atomic<int> readers_ = 0;
  std::atomic<int> slow_readers_ = 0;
  // One page of each cost is made at a time, so that none waits for a much slower one.
  std::mutex live_turn_;
  std::mutex ledger_turn_;
  std::mutex slow_turn_;
  Cache<SharedDocument> pages_;
  Cache<std::shared_ptr<const PeriodUsage>> usage_;
};

// The node role's only page: its sources' health, with a note. `node` may be empty.
SharedDocument NodeStatusPage(const Health& health, double now, std::string_view node,
                              std::string_view note);

}  // namespace batchsight::web
