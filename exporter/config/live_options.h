#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "exporter/config/config.h"

namespace batchsight {

// The part of the configuration that can change while the process runs. Thread-safe.
class LiveOptions {
 public:
  // `config` outlives this.
  explicit LiveOptions(const Config& config);

  std::shared_ptr<const MetricsOptions> Get() const;

  // Reads the configuration file again, and logs the outcome. A bad file changes nothing.
  void Reload();

  // The start counts as a reload. Unknown if there is no file.
  std::optional<bool> last_reload_successful() const;

 private:
  const Config& config_;
  mutable std::mutex mutex_;  // Guards the rest.
  std::shared_ptr<const MetricsOptions> options_;
  bool last_reload_successful_ = true;
};

}  // namespace batchsight
