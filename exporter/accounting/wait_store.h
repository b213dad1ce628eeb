#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "exporter/ledger/transaction.h"

// How long the ledger's latest jobs waited.
namespace batchsight {

// What a job asks for, over all its nodes.
struct JobSize {
  Amount cpus;
  Amount gpus;
  Amount memory_bytes;
  Amount time_limit_seconds;
};

struct PastWait {
  JobSize size;
  double seconds = 0;  // From when it became eligible, or else from its submission.
  uint32_t user = 0;   // Only tells users apart.
};

using WaitsByQueue = std::map<std::string, std::vector<PastWait>, std::less<>>;

// Of the 30 days up to the newest record. It reads at most 50,000 records, however many there are.
// An array counts once, with its shortest wait, since its later tasks wait for its earlier ones.
WaitsByQueue RecentWaits(const ReadTransaction& transaction);

}  // namespace batchsight
