#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

// The configuration objects that qconf prints as "key value" lines.
namespace batchsight::gridengine {

template <typename Value>
using ByName = std::map<std::string, Value, std::less<>>;

// Each object's keys and values, by the value of `first_key`. Continued lines are joined.
ByName<ByName<std::string>> ParseObjects(std::string_view text, std::string_view first_key);

// From `qconf -se`: for each host, how much it has of each resource.
using Capacities = ByName<ByName<double>>;
Capacities ParseCapacities(std::string_view text);

// From `qconf -shgrp`: for each host, the groups that hold it at any depth, without their "@".
using HostGroups = ByName<std::vector<std::string>>;
HostGroups ParseHostGroups(std::string_view text);

}  // namespace batchsight::gridengine
