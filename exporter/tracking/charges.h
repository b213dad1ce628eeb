#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "exporter/ledger/transaction.h"
#include "scrapers/model/node_evidence.h"
#include "scrapers/model/shared_owner.h"

// Energy and blocking waste on their way to the ledger's counters. They are counted as they are
// measured, and no record from accounting corrects them.
namespace batchsight {

// Values of CounterKey::kind.
inline constexpr std::string_view kEnergyCounters = "energy";
inline constexpr std::string_view kUnallocatedEnergyCounters = "unallocated_energy";
inline constexpr std::string_view kMeteredEnergyCounter = "metered_energy";
inline constexpr std::string_view kBlockingWasteCounters = "blocking_waste";

// The ledger stores these by position: add new ones at the end.
enum EnergyField {
  kJoules,
  kGrams,
  kEnergyCost,
  kIdleJobJoules,
  kMeteredCpuSeconds,
  kEnergyFields
};

struct Charges {
  struct OfOwner {
    SharedOwner owner;
    std::array<Amount, kEnergyFields> energy;
    std::array<Amount, 2> blocking_seconds;  // Of CPUs and of GPUs.
  };

  OfOwner& Of(const SharedOwner& owner) {
    return owners.try_emplace(owner.get(), OfOwner{owner}).first->second;
  }

  absl::flat_hash_map<const Owner*, OfOwner> owners;
  std::array<Amount, 2> unallocated_joules;  // All of it, and the part of nodes with no job.
  std::array<Amount, kMeterNames.size()> metered_joules;
  // Where the meters stand after these, if they have moved. It is stored in the same transaction,
  // so that no joule counts twice or never.
  std::optional<std::string> meters;
};

void StoreCharges(Transaction& transaction, const Charges& charges);
std::string LoadMeters(Database& database);

}  // namespace batchsight
