#pragma once

#include <string>

#include "scrapers/model/units.h"

namespace batchsight {

// One entry of the fair-share tree: an account, or a user within one.
struct Share {
  std::string account;
  std::string user;    // Empty for an account.
  std::string parent;  // The account above; a user's is `account`; the root's is empty.
  std::string queue;   // Where shares are kept for each queue.
  int depth = 0;       // The root is 0.

  Amount shares;
  Amount share_ratio;            // Normalised shares, 0 to 1.
  Amount usage_seconds;          // Decayed, so never a bill.
  Amount usage_ratio;            // Of the whole cluster's usage.
  Amount effective_usage_ratio;  // The figure that the scheduler sets against `share_ratio`.
  Amount factor;                 // Higher goes first.
  Amount level_factor;           // Share over usage among siblings; may be infinite.
};

}  // namespace batchsight
