#include "exporter/tracking/charges.h"

#include "exporter/ledger/schema.h"

namespace batchsight {
namespace {

constexpr std::string_view kMetersFact = "meters";

}  // namespace

void StoreCharges(Transaction& transaction, const Charges& charges) {
  Counters& counters = transaction.counters;
  for (const auto& [key, charge] : charges.owners) {
    const OwnerId owner = transaction.owners.IdOf(*charge.owner);
    if (charge.energy[kJoules]) counters.Add({kEnergyCounters, owner}, charge.energy);
    if (charge.blocking_seconds[0] || charge.blocking_seconds[1])
      counters.Add({kBlockingWasteCounters, owner}, charge.blocking_seconds);
  }
  if (charges.unallocated_joules[0])
    counters.Add({kUnallocatedEnergyCounters}, charges.unallocated_joules);
  for (size_t i = 0; i < kMeterNames.size(); ++i) {
    if (const Amount joules = charges.metered_joules.at(i))
      counters.Add({kMeteredEnergyCounter, kNobody, kMeterNames.at(i)}, std::array{joules});
  }
  if (charges.meters) Remember(transaction.database, kMetersFact, *charges.meters);
}

std::string LoadMeters(Database& database) { return RecallText(database, kMetersFact); }

}  // namespace batchsight
