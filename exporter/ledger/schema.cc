#include "exporter/ledger/schema.h"

#include <array>

#include "fmt/format.h"
#include "scrapers/text/status_macros.h"

namespace batchsight {
namespace {

constexpr int kApplicationId = 0x62736c67;  // "bslg"

// Times are Unix seconds. In a key, an unknown time is 0.
constexpr std::string_view kFormat1 = R"(
CREATE TABLE facts (name TEXT PRIMARY KEY, value) WITHOUT ROWID;

CREATE TABLE owners (
  id INTEGER PRIMARY KEY, counted_as INTEGER NOT NULL,
  queue TEXT, user TEXT, unix_group TEXT, account TEXT, project TEXT, qos TEXT, application TEXT,
  job_group TEXT, license_project TEXT, department TEXT);

CREATE TABLE counters (
  kind TEXT, owner INTEGER, detail TEXT, cells TEXT NOT NULL,
  PRIMARY KEY (kind, owner, detail)) WITHOUT ROWID;

CREATE TABLE first_counters (
  kind TEXT, owner INTEGER, detail TEXT, cells TEXT NOT NULL,
  PRIMARY KEY (kind, owner, detail)) WITHOUT ROWID;

CREATE TABLE file_cursors (
  stamp TEXT PRIMARY KEY, head INTEGER, position INTEGER, checksum INTEGER, at_end INTEGER
) WITHOUT ROWID;

CREATE TABLE finished_jobs (
  end_time REAL, id TEXT, submit_time REAL, start_time REAL, part TEXT,
  owner INTEGER NOT NULL, outcome TEXT NOT NULL, native_outcome TEXT, exit_code INTEGER,
  signal INTEGER, raw_id TEXT, array_id TEXT, name TEXT, node_names TEXT,
  cpus REAL, gpus REAL, memory_bytes REAL, nodes REAL,
  cpu_seconds REAL, peak_memory_bytes REAL, energy_joules REAL, billing_rate REAL,
  eligible_time REAL, run_seconds REAL, time_limit_seconds REAL,
  PRIMARY KEY (end_time, id, submit_time, start_time, part)) WITHOUT ROWID;
CREATE UNIQUE INDEX attempts ON finished_jobs (id, submit_time, start_time, part);

CREATE TABLE running_jobs (
  id TEXT, start_time REAL, last_seen REAL NOT NULL, owner INTEGER NOT NULL,
  cpu_allocated REAL, cpu_used REAL, gpu_allocated REAL, memory_allocated REAL,
  node_allocated REAL, service_units REAL, cost REAL, run_seconds REAL NOT NULL,
  PRIMARY KEY (id, start_time)) WITHOUT ROWID;

CREATE TABLE listed_jobs (
  id TEXT PRIMARY KEY, name TEXT, owner TEXT, submit_time REAL, first_seen REAL, last_seen REAL,
  restarts REAL, state TEXT, state_since REAL, state_seconds TEXT, state_changes INTEGER,
  recent_changes TEXT, reasons TEXT, current_reason INTEGER, cpu_samples TEXT, load_samples TEXT
) WITHOUT ROWID;

CREATE TABLE past_jobs (
  id TEXT, name TEXT, owner TEXT, submit_time REAL, first_seen REAL, last_seen REAL,
  restarts REAL, state TEXT, state_since REAL, state_seconds TEXT, state_changes INTEGER,
  recent_changes TEXT, reasons TEXT, place INTEGER PRIMARY KEY);
CREATE INDEX past_ids ON past_jobs (id);

CREATE TABLE node_records (
  node TEXT PRIMARY KEY, is_cloud INTEGER, phase INTEGER, since REAL, is_listed INTEGER,
  failure_time REAL, counted INTEGER, seen INTEGER, reported INTEGER, first_time REAL,
  last_time REAL, requested_time REAL, first_sequence INTEGER, activity INTEGER, activity_since REAL
) WITHOUT ROWID;

CREATE TABLE node_events (
  sequence INTEGER PRIMARY KEY, time REAL, node TEXT, node_class TEXT, event INTEGER, reason TEXT,
  is_explained INTEGER NOT NULL DEFAULT 0);

CREATE TABLE node_reports (
  time REAL, node TEXT, event INTEGER, PRIMARY KEY (time, node, event)) WITHOUT ROWID;

CREATE TABLE lost_jobs (
  id TEXT, start_time REAL, time REAL, PRIMARY KEY (id, start_time)) WITHOUT ROWID;
)";

// It rewrites no table, so it takes the same time for any number of records. A reader takes the new
// columns of a format 1 ledger as unknown. The last two statements have all of the accounting read
// again, because format 1 kept the first sight of each record.
constexpr std::string_view kFormat2 = R"(
ALTER TABLE finished_jobs ADD attempt REAL;
ALTER TABLE finished_jobs ADD tasks INTEGER;
ALTER TABLE finished_jobs ADD is_provisional INTEGER;
ALTER TABLE finished_jobs ADD checksum INTEGER;
ALTER TABLE finished_jobs ADD other_peaks TEXT;
ALTER TABLE finished_jobs ADD memory_resource TEXT;
ALTER TABLE finished_jobs ADD measured TEXT;

ALTER TABLE running_jobs ADD status INTEGER;
ALTER TABLE running_jobs ADD cpu_seconds REAL;
ALTER TABLE running_jobs ADD billing_rate REAL;
ALTER TABLE running_jobs ADD hourly_cpu_allocated REAL;
ALTER TABLE running_jobs ADD hourly_gpu_allocated REAL;
ALTER TABLE running_jobs ADD hourly_memory_allocated REAL;
ALTER TABLE running_jobs ADD hourly_node_allocated REAL;
ALTER TABLE running_jobs ADD hourly_service_units REAL;
ALTER TABLE running_jobs ADD hourly_cost REAL;
ALTER TABLE running_jobs ADD cpu_measured REAL;
ALTER TABLE running_jobs ADD cpu_wasted REAL;
ALTER TABLE running_jobs ADD gpu_measured REAL;
ALTER TABLE running_jobs ADD gpu_wasted REAL;

CREATE TABLE job_summaries (
  id TEXT, start_time REAL, end_time REAL, measured TEXT, summary TEXT, running_state TEXT);
CREATE UNIQUE INDEX summary_attempts ON job_summaries (id, start_time);
CREATE INDEX summary_ends ON job_summaries (end_time);

CREATE TABLE rates (
  period INTEGER, since REAL NOT NULL, is_general INTEGER, queue TEXT,
  cpu REAL, memory_gib REAL, gpu REAL, node REAL, largest INTEGER, price REAL, gpu_hour_price REAL,
  PRIMARY KEY (period, is_general, queue)) WITHOUT ROWID;

CREATE TABLE owed_periods (
  kind TEXT, from_time REAL, to_time REAL NOT NULL, PRIMARY KEY (kind, from_time)) WITHOUT ROWID;

DELETE FROM facts WHERE name IN ('query_until', 'recheck_from', 'recheck_at');
DELETE FROM file_cursors;
INSERT INTO owed_periods SELECT 'reread', since.value, until.value FROM facts since, facts until
  WHERE since.name = 'complete_since' AND until.name = 'asked_until';
)";

// The cells of a counter as format 3 has them. It cuts the buckets of waits finer: each digit is
// the number of new buckets, all empty, before an old one.
constexpr std::string_view kFormat3Cells = R"(CASE kind WHEN 'waits' THEN (
  SELECT group_concat(substr('0 0 0 0 ', 1, 2 * substr('01432242224200', key + 1, 1)) || value, ' ')
  FROM json_each('["' || replace(cells, ' ', '","') || '"]')) ELSE cells END)";

constexpr std::string_view kFormat3 = R"(
UPDATE counters SET cells = {0} WHERE kind = 'waits';
UPDATE first_counters SET cells = {0} WHERE kind = 'waits';

ALTER TABLE running_jobs ADD energy_joules REAL;
ALTER TABLE running_jobs ADD energy_metered REAL;
ALTER TABLE running_jobs ADD cpu_blocking REAL;
ALTER TABLE running_jobs ADD gpu_blocking REAL;

ALTER TABLE finished_jobs ADD shares_energy INTEGER;
UPDATE finished_jobs SET shares_energy = 1
  WHERE (SELECT value FROM facts WHERE name = 'scheduler') = 'slurm' AND energy_joules IS NOT NULL;
INSERT INTO facts SELECT 'has_migrated_energy', 1 WHERE changes() > 0;
)";

}  // namespace

size_t FormatOf(Database& database) {
  return static_cast<size_t>(database.QueryNumber("PRAGMA user_version").value_or(0));
}

std::span<const std::string_view> FormatSteps() {
  static const std::string kStep3 = fmt::format(kFormat3, kFormat3Cells);
  static const std::array<std::string_view, 3> kSteps = {kFormat1, kFormat2, kStep3};
  return kSteps;
}

std::string_view Format3Cells() { return kFormat3Cells; }

absl::Status CheckFormat(Database& database, std::span<const std::string_view> steps) {
  const size_t format = FormatOf(database);
  const bool is_ours = database.QueryNumber("PRAGMA application_id") == kApplicationId;
  const bool is_empty = database.QueryNumber("SELECT count(*) FROM sqlite_schema") == 0;
  RETURN_IF_ERROR(database.status());
  if (!is_ours && !is_empty)
    return absl::FailedPreconditionError("it is another program's database; move it away");
  if (format <= steps.size()) return absl::OkStatus();
  return absl::FailedPreconditionError(
      fmt::format("it has the newer format {}, and this release reads up to {}; upgrade batchsight",
                  format, steps.size()));
}

absl::Status Migrate(Database& database, std::span<const std::string_view> steps) {
  RETURN_IF_ERROR(CheckFormat(database, steps));
  const size_t format = FormatOf(database);
  if (format == steps.size()) return database.status();
  database.RunScript("BEGIN IMMEDIATE");
  for (const std::string_view step : steps.subspan(format)) database.RunScript(std::string(step));
  database.RunScript(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}; COMMIT",
                                 kApplicationId, steps.size()));
  return database.status();
}

Amount RecallNumber(Database& database, std::string_view name) {
  return database.QueryNumber("SELECT value FROM facts WHERE name = ?", name);
}

void Tally(Database& database, std::string_view name, double amount) {
  Remember(database, name, RecallNumber(database, name).value_or(0) + amount);
}

std::string RecallText(Database& database, std::string_view name) {
  Rows rows = database.Query("SELECT value FROM facts WHERE name = ?", name);
  return std::string(rows.Next() ? rows.Text(0) : "");
}

}  // namespace batchsight
