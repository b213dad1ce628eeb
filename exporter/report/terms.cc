#include "exporter/report/terms.h"

#include <utility>

#include "exporter/accounting/settings_store.h"
#include "exporter/ledger/ledger_file.h"

namespace batchsight {

Terms TermsOf(Database& database, const GivenTerms& given) {
  using Source = Terms::Source;
  Terms terms{.cluster = StoredCluster(database),
              .energy = given.energy.value_or(LoadEnergyFactors(database))};
  std::optional<RateHistory> rates = LoadRates(database);
  if (given.billing && (given.reprices || !rates || rates->back().billing != given.billing)) {
    terms.rates = {{0, *given.billing}};
    terms.rates_from = Source::kConfiguration;
  } else if (rates && (rates->size() > 1 || rates->back().billing != Billing())) {
    terms.rates = *std::move(rates);
    terms.rates_from = Source::kLedger;
  }

  if (given.labels) {
    terms.labels = *given.labels;
    terms.labels_from = Source::kConfiguration;
  } else if (std::optional<LabelSettings> stored = LoadLabelSettings(database)) {
    terms.labels = std::move(stored->policy);
    terms.labels_from = Source::kLedger;
  }
  if (terms.labels.dropped.empty() && terms.labels.hashed.empty())
    terms.labels_from = Source::kNowhere;
  return terms;
}

}  // namespace batchsight
