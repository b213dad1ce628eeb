#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "scrapers/model/units.h"
#include "scrapers/pbs/dialect.h"

// The small grammars within attribute values. Text that does not fit is unknown.
namespace batchsight::pbs {

// "alice" of "alice@host", and of the list "alice@host,bob".
std::string_view WithoutHost(std::string_view name);

struct JobId {
  std::string_view number;
  std::string_view index;  // Of an array's task.
  bool is_array_parent = false;

  std::string Text() const;  // "123" or "123_4".
};

// "123.server", "123[4].server", "123[].server", or Torque 2's "123-4.server".
std::optional<JobId> ParseJobId(std::string_view text);

// "2gb" or "64mw", in bytes. A word is 4 bytes to Torque's server and 8 to PBS.
Amount ParseSize(std::string_view text, Dialect dialect);

// The size of a list of slots such as "0,6-7".
Amount CountSlots(std::string_view text);

struct Placement {
  std::vector<std::string> hosts;  // Each once, in order.
  Amount slots;
};

// `exec_host` or `exec_gpus`: "a/0+a/1" up to Torque 4, "a/0-3,6+b/2" after, "a/0*4" in PBS.
Placement ParsePlacement(std::string_view text);

struct NodeRequest {
  double nodes = 0;
  double cpus = 0;
  double gpus = 0;
};

// Torque's `-l nodes=`: "2:ib:ppn=8:gpus=1+node07:ppn=2".
std::optional<NodeRequest> ParseNodeRequest(std::string_view text);

}  // namespace batchsight::pbs
