#include "exporter/accounting/settings_store.h"

#include "exporter/labels/keyed_hash.h"
#include "exporter/ledger/amounts_text.h"
#include "exporter/ledger/schema.h"
#include "fmt/format.h"
#include "fmt/ranges.h"
#include "scrapers/text/strings.h"

namespace batchsight {
namespace {

constexpr std::string_view kDroppedLabels = "dropped_labels";
constexpr std::string_view kHashedLabels = "hashed_labels";
// The key tells a reader of the ledger nothing new: the records have the names themselves.
constexpr std::string_view kHashKey = "hash_key";
constexpr std::string_view kMaxOwners = "max_owners";
constexpr std::string_view kEnergyFactors = "energy_factors";

std::set<std::string, std::less<>> RecallNames(Database& database, std::string_view fact) {
  const std::string text = RecallText(database, fact);
  std::set<std::string, std::less<>> names;
  for (const std::string_view name : Words(text)) names.emplace(name);
  return names;
}

}  // namespace

std::optional<RateHistory> LoadRates(Database& database) {
  if (FormatOf(database) < 2) return std::nullopt;
  RateHistory history;
  Rows rows = database.Query("SELECT * FROM rates ORDER BY period, is_general DESC");
  while (rows.Next()) {
    const Rates rates{rows.Number(4),       rows.Number(5), rows.Number(6), rows.Number(7),
                      rows.Integer(8) != 0, rows.Number(9), rows.Number(10)};
    if (rows.Integer(2) != 0) {
      history.push_back({rows.Number(1).value_or(0), {rates}});
    } else if (!history.empty()) {
      history.back().billing.queues.emplace(rows.Text(3), rates);
    }
  }
  if (history.empty()) return std::nullopt;
  return history;
}

void StoreRates(Database& database, const RateHistory& rates) {
  database.Execute("DELETE FROM rates");
  for (size_t period = 0; period < rates.size(); ++period) {
    const auto insert = [&](bool is_general, std::string_view queue, const Rates& each) {
      database.Execute("INSERT INTO rates VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", period,
                       rates[period].since, is_general, queue, each.cpu, each.memory_gib, each.gpu,
                       each.node, each.largest, each.price, each.gpu_hour_price);
    };
    insert(true, "", rates[period].billing.general);
    for (const auto& [queue, each] : rates[period].billing.queues) insert(false, queue, each);
  }
}

std::optional<LabelSettings> LoadLabelSettings(Database& database) {
  const Amount max_owners = RecallNumber(database, kMaxOwners);
  if (!max_owners) return std::nullopt;
  LabelPolicy policy{RecallNames(database, kDroppedLabels), RecallNames(database, kHashedLabels)};
  if (!policy.hashed.empty())
    policy.hash = std::make_shared<KeyedHash>(RecallText(database, kHashKey));
  return LabelSettings{std::move(policy), static_cast<size_t>(std::min(*max_owners, 1e15))};
}

void StoreLabelSettings(Database& database, const LabelPolicy& policy, size_t max_owners) {
  const auto store = [&](std::string_view fact, const std::string& text) {
    if (RecallText(database, fact) != text) Remember(database, fact, text);
  };
  store(kDroppedLabels, fmt::to_string(fmt::join(policy.dropped, " ")));
  store(kHashedLabels, fmt::to_string(fmt::join(policy.hashed, " ")));
  store(kHashKey, policy.hash ? policy.hash->key() : "");
  if (RecallNumber(database, kMaxOwners) != max_owners) Remember(database, kMaxOwners, max_owners);
}

EnergyFactors LoadEnergyFactors(Database& database) {
  const std::vector<Amount> factors = ParseAmounts(RecallText(database, kEnergyFactors), 3);
  return {factors[0], factors[1], factors[2]};
}

void StoreEnergyFactors(Database& database, const EnergyFactors& factors) {
  if (LoadEnergyFactors(database) == factors) return;
  Remember(database, kEnergyFactors,
           AmountsText(std::array{factors.pue, factors.grams_per_kwh, factors.price_per_kwh}));
}

}  // namespace batchsight
