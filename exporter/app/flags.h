#pragma once

#include <optional>

#include "exporter/config/config.h"

namespace batchsight {

struct Invocation {
  int (*subcommand)(const Config& config) = nullptr;
  Config config;
  // Set if there is nothing left to do: help, the version or a mistake has been printed.
  std::optional<int> exit_code;
};

Invocation ParseCommandLine(int argc, const char* const* argv);

}  // namespace batchsight
