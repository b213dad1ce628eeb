#pragma once

#include <vector>

#include "exporter/app/books.h"
#include "exporter/config/live_options.h"
#include "exporter/tracking/job_book.h"
#include "scrapers/source/scheduler.h"

namespace batchsight {

// Feeds the job tracker from the polls, and keeps it in the ledger.
class JobWatch {
 public:
  // The referents outlive this.
  JobWatch(const SchedulerKind& kind, Books& books, const LiveOptions& options, const Clock& clock);

  // Hooks into the sources of jobs and nodes, and adds `usage` if the scheduler has a meter.
  void Watch(std::vector<Source>& sources, Scheduler& scheduler);

  const JobTracker& tracker() const { return tracker_; }

 private:
  double Now() const;
  void NoteJobs(std::vector<Job>& jobs);

  Ledger& ledger_;
  const LiveOptions& options_;
  const Clock& clock_;
  JobTracker tracker_;
  JobBook book_;
  // Only the thread that polls jobs touches these.
  bool is_restored_ = false;
  bool ledger_has_failed_ = false;
};

}  // namespace batchsight
