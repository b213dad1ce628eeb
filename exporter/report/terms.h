#pragma once

#include <optional>
#include <string>

#include "exporter/accounting/options.h"
#include "exporter/energy/options.h"
#include "exporter/labels/label_policy.h"
#include "exporter/ledger/database.h"

namespace batchsight {

// The rates and the label policy under which the ledger is read, and where each came from.
struct Terms {
  enum class Source { kNowhere, kLedger, kConfiguration };

  RateHistory rates = {RatePeriod()};
  Source rates_from = Source::kNowhere;
  LabelPolicy labels;
  Source labels_from = Source::kNowhere;
  std::string cluster;  // Empty if the ledger does not know it.
  EnergyFactors energy;
};

// What the configuration file says, where it says anything.
struct GivenTerms {
  std::optional<Billing> billing;
  bool reprices = false;  // `billing` holds for all time, even if it is the ledger's latest.
  std::optional<LabelPolicy> labels;
  std::optional<EnergyFactors> energy;
};

// The ledger's own, unless others are given.
Terms TermsOf(Database& database, const GivenTerms& given);

}  // namespace batchsight
