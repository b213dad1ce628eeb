#pragma once

#include <span>
#include <string>
#include <string_view>

#include "exporter/ledger/database.h"

namespace batchsight {

// Step N turns format N into N + 1, and format 0 is an empty file. A released step never changes.
std::span<const std::string_view> FormatSteps();

size_t FormatOf(Database& database);

// The SQL that gives an earlier format's counters their present form. A reader cannot migrate.
std::string_view Format3Cells();

// Fails, having changed nothing, for a newer format or another program's database.
absl::Status CheckFormat(Database& database, std::span<const std::string_view> steps);

// Takes the missing steps, all of them or none.
absl::Status Migrate(Database& database, std::span<const std::string_view> steps);

// Single values, in the table `facts`.
Amount RecallNumber(Database& database, std::string_view name);
std::string RecallText(Database& database, std::string_view name);
// Adds to a number that begins at 0.
void Tally(Database& database, std::string_view name, double amount);
template <typename Value>
void Remember(Database& database, std::string_view name, const Value& value) {
  database.Execute("INSERT OR REPLACE INTO facts VALUES (?, ?)", name, value);
}

}  // namespace batchsight
