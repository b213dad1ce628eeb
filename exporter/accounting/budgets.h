#pragma once

#include <vector>

#include "absl/time/time.h"
#include "exporter/accounting/accruals.h"
#include "exporter/accounting/summary.h"
#include "exporter/ledger/transaction.h"

namespace batchsight {

// The spend against each configured budget in its present period. It goes through the ledger's
// records once a period, and follows new ones after that.
class Budgets {
 public:
  // `options` outlives this.
  Budgets(const AccountingOptions& options, absl::TimeZone zone) : options_(options), zone_(zone) {}

  // `sign` is -1 for a version that is being replaced.
  void Note(const FinishedJob& job, const RateHistory& rates, double sign);
  // With running jobs. `complete_since` is where the ledger's records begin, if it lacks older
  // ones.
  std::vector<BudgetSpend> Spend(Transaction& transaction, const Accruals& accruals,
                                 const RateHistory& rates, Instant complete_since);

 private:
  const AccountingOptions& options_;
  const absl::TimeZone zone_;
  std::vector<BudgetSpend> finished_;  // Without running jobs; empty before the first Spend.
};

// The same for a reader of the ledger, which goes through the records at each call.
std::vector<BudgetSpend> ReadBudgets(const ReadTransaction& transaction,
                                     const std::vector<BudgetRule>& rules, const RateHistory& rates,
                                     absl::TimeZone zone);

}  // namespace batchsight
