#include "scrapers/gridengine/accounting_record.h"

#include <string>

#include "scrapers/text/repair.h"
#include "simdjson.h"

namespace batchsight::gridengine {
namespace {

using Json = simdjson::simdjson_result<simdjson::dom::element>;

std::string_view Text(const Json& value) {
  std::string_view text;
  return value.get(text) == simdjson::SUCCESS ? text : "";
}

Amount Count(const Json& value) {
  double number = 0;
  const bool fits = value.get(number) == simdjson::SUCCESS && number >= 0 && number < 1e30;
  return fits ? Amount(number) : std::nullopt;
}

}  // namespace

struct JsonRecordReader::Parser {
  simdjson::dom::parser json;
};

JsonRecordReader::JsonRecordReader() : parser_(std::make_unique<Parser>()) {}
JsonRecordReader::~JsonRecordReader() = default;

std::optional<AccountingRecord> JsonRecordReader::Read(std::string_view line) {
  Json root = parser_->json.parse(line.data(), line.size());
  if (root.error() == simdjson::UTF8_ERROR) {
    // The record holds the command line, with whatever bytes the user typed.
    const std::string repaired = RepairText(line, 3 * line.size());
    root = parser_->json.parse(repaired.data(), repaired.size());
  }
  if (root.error() != simdjson::SUCCESS) return std::nullopt;
  Json usage = root["usage"]["eusage"];
  if (usage.error() != simdjson::SUCCESS) usage = root["usage"]["usage"];  // Early 9.0.
  return AccountingRecord{.qname = Text(root["qname"]),
                          .hostname = Text(root["hostname"]),
                          .group = Text(root["group"]),
                          .owner = Text(root["owner"]),
                          .job_name = Text(root["job_name"]),
                          .account = Text(root["account"]),
                          .project = Text(root["project"]),
                          .department = Text(root["department"]),
                          .category = Text(root["category"]),
                          .pe_taskid = Text(root["pe_taskid"]),
                          .deleted_by = Text(root["deleted_by"]),
                          .job_number = Count(root["job_number"]),
                          .task_number = Count(root["task_number"]),
                          .submission_time = Count(root["submission_time"]),
                          .start_time = Count(root["start_time"]),
                          .end_time = Count(root["end_time"]),
                          .failed = Count(root["failed"]),
                          .exit_status = Count(root["exit_status"]),
                          .slots = Count(root["slots"]),
                          .cpu = Count(usage["cpu"]),
                          .maxvmem = Count(usage["maxvmem"]),
                          .maxrss = Count(usage["maxrss"])};
}

}  // namespace batchsight::gridengine
