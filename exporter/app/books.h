#pragma once

#include <vector>

#include "exporter/config/config.h"
#include "exporter/usage/importer.h"
#include "scrapers/source/scheduler.h"

namespace batchsight {

// What the program is doing, which decides how it treats the ledger.
enum class Purpose {
  kOnce,     // Reads all there is, and shows it at once.
  kServe,    // Reads a little at each poll, and shows each new series as 0 first.
  kCheck,    // Tries the accounting, and leaves the user's ledger alone.
  kHistory,  // Reads all there is into a temporary ledger, for `report` and `backfill`.
};

// The ledger and what writes to it, set up as the flags say.
class Books {
 public:
  // Opens nothing. The referents outlive this.
  Books(const Config& config, Purpose purpose, std::string_view scheduler_name,
        Scheduler& scheduler, const Clock& clock);

  Ledger& ledger() { return ledger_; }
  const Ledger& ledger() const { return ledger_; }
  UsageBook& usage() { return usage_; }
  Importer& importer() { return importer_; }

  // The `accounting` source.
  Source AccountingSource();
  // Has usage accrue at each poll of jobs.
  void Watch(std::vector<Source>& sources);

  // Lines for `check` and the status page.
  std::vector<Finding> Check() const;
  std::vector<std::string> Notices() const;

 private:
  const Config& config_;
  const Purpose purpose_;
  const std::string scheduler_name_;
  const Clock& clock_;
  Ledger ledger_;
  const AccountingOptions options_;
  UsageBook usage_;
  Importer importer_;
};

}  // namespace batchsight
