#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "scrapers/model/units.h"

namespace batchsight::gridengine {

// The fields of one accounting line that matter here, under the names of accounting(5).
struct AccountingRecord {
  std::string_view qname, hostname, group, owner, job_name, account, project, department;
  std::string_view category, pe_taskid, deleted_by;
  Amount job_number, task_number, submission_time, start_time, end_time;
  Amount failed, exit_status, slots, cpu, maxvmem, maxrss;
};

// Reads the JSON lines of Open Cluster Scheduler.
class JsonRecordReader {
 public:
  JsonRecordReader();
  JsonRecordReader(const JsonRecordReader&) = delete;
  JsonRecordReader& operator=(const JsonRecordReader&) = delete;
  ~JsonRecordReader();

  // The record's text lasts until the next call.
  std::optional<AccountingRecord> Read(std::string_view line);

 private:
  struct Parser;
  std::unique_ptr<Parser> parser_;
};

}  // namespace batchsight::gridengine
