#pragma once

#include <optional>

#include "exporter/accounting/options.h"
#include "exporter/energy/options.h"
#include "exporter/labels/label_policy.h"
#include "exporter/ledger/database.h"

// The settings that a bill depends on. The ledger keeps them, so that whoever reads it needs no
// configuration file. Each is unknown in a ledger that only format 1 has written to.
namespace batchsight {

std::optional<RateHistory> LoadRates(Database& database);
void StoreRates(Database& database, const RateHistory& rates);

struct LabelSettings {
  LabelPolicy policy;
  size_t max_owners = 0;
};

std::optional<LabelSettings> LoadLabelSettings(Database& database);
// Writes only what has changed.
void StoreLabelSettings(Database& database, const LabelPolicy& policy, size_t max_owners);

EnergyFactors LoadEnergyFactors(Database& database);
void StoreEnergyFactors(Database& database, const EnergyFactors& factors);

}  // namespace batchsight
