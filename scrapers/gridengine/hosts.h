#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "scrapers/gridengine/consumables.h"
#include "scrapers/gridengine/objects.h"
#include "scrapers/model/license.h"
#include "scrapers/model/node.h"
#include "scrapers/model/parsed.h"

// Readers of `qhost -xml -q -F`. It shows what is left of a consumable, but not how much exists.
namespace batchsight::gridengine {

// The hosts whose capacities ParseHosts can use.
std::vector<std::string> HostsWithConsumables(std::string_view text,
                                              const Consumables& consumables);

absl::StatusOr<Parsed<Node>> ParseHosts(std::string_view text, const Consumables& consumables,
                                        const Capacities& capacities, const HostGroups& groups);

// The consumables of the host "global" that are plain counts.
absl::StatusOr<Parsed<License>> ParseLicenses(std::string_view text, const Consumables& consumables,
                                              const Capacities& capacities);

}  // namespace batchsight::gridengine
