#pragma once

#include <functional>
#include <string>
#include <unordered_map>
#include <vector>

#include "exporter/ledger/ledger.h"
#include "exporter/usage/measures.h"

namespace batchsight {

// What has been counted for an attempt that accounting has not yet reported.
struct Accrual {
  double start_time = 0;
  double last_seen = 0;
  OwnerId owner = kNobody;
  Usage usage;
  double run_seconds = 0;
};

// Those last seen at or after `time`, including any that accounting never reported.
void ForEachAccrual(Transaction& transaction, double time,
                    const std::function<void(std::string_view id, const Accrual&)>& visit);

// Raises the usage counters while jobs run, and corrects them when their records arrive.
class Accruals {
 public:
  // `billing` outlives this.
  Accruals(Transaction& transaction, const Billing& billing);

  void Accrue(Transaction& transaction, const std::vector<Job>& jobs, Arrival arrival);
  // The owner of `job`, with the group under which it ran if its record names none.
  OwnerId OwnerOf(Transaction& transaction, const FinishedJob& job);

  // Adds what `job` used, less what had accrued for it.
  void Settle(Transaction& transaction, const FinishedJob& job, OwnerId owner, Arrival arrival);

 private:
  using ById = std::unordered_multimap<std::string, Accrual>;

  Accrual* FindOrBegin(Transaction& transaction, const Job& job);
  ById::iterator FindAttempt(const FinishedJob& job);

  const Billing& billing_;
  ById open_;
};

}  // namespace batchsight
