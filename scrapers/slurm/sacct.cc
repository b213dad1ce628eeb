#include "scrapers/slurm/sacct.h"

#include <algorithm>
#include <array>
#include <utility>

#include "fmt/format.h"
#include "fmt/ranges.h"
#include "scrapers/slurm/fields.h"
#include "scrapers/slurm/gres.h"
#include "scrapers/slurm/hostlist.h"
#include "scrapers/slurm/outcome.h"
#include "scrapers/slurm/step_peaks.h"
#include "scrapers/text/strings.h"
#include "scrapers/text/values.h"

namespace batchsight::slurm {
// Its columns have the names of squeue's.
namespace sacct {
namespace {

// clang-format off
enum Column {
  kShownId, kRawId, kUser, kGroup, kGroupId, kAccount, kPartition, kQos, kState, kExit,
  kSubmitTime, kEligibleTime, kStartTime, kEndTime, kElapsed, kLimitMinutes,
  kRequestedTres, kAllocatedTres, kCpuTime, kStepUsage, kEnergy, kNodeList, kName, kColumnCount
};

using Row = std::array<std::string_view, kColumnCount>;

constexpr Row kFields = {
  "JobID", "JobIDRaw", "User", "Group", "GID", "Account", "Partition", "QOS", "State",
  "ExitCode", "Submit", "Eligible", "Start", "End", "ElapsedRaw", "TimelimitRaw",
  "ReqTRES", "AllocTRES", "TotalCPU", "TRESUsageInTot", "ConsumedEnergyRaw", "NodeList", "JobName"
};
// clang-format on

// Shorter than the overlap of the ledger's queries, so that a placeholder is asked for again.
constexpr double kPlaceholderSeconds = 120;

struct Header {
  std::string_view delimiter;
  std::vector<size_t> columns;  // kColumnCount for one that is not read.
};

std::optional<Header> ParseHeader(std::string_view line) {
  const size_t second = line.find(kFields[kRawId]);
  const size_t first_end =
      line.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz");
  if (second == std::string_view::npos || first_end >= second) return std::nullopt;
  const size_t start = line.rfind(line[first_end], second);
  Header header{.delimiter = line.substr(start, second - start)};
  for (const absl::string_view name : absl::StrSplit(ToAbsl(line), ToAbsl(header.delimiter))) {
    header.columns.push_back(std::ranges::find(kFields, ToStd(name)) - kFields.begin());
  }
  for (const Column needed : {kShownId, kRawId, kState, kEndTime}) {
    if (std::ranges::count(header.columns, needed) == 0) return std::nullopt;
  }
  return header;
}

// Any field can hold newlines, so a row ends at the last newline before the next row's first
// delimiter. Empty if the text ends first.
std::optional<Row> TakeRow(std::string_view& text, const Header& header) {
  Row row;
  for (size_t index = 0; index < header.columns.size(); ++index) {
    const bool last = index + 1 == header.columns.size();
    size_t end = text.find(header.delimiter);
    if (last) end = text.rfind('\n', end);
    if (end == std::string_view::npos) return std::nullopt;
    if (const size_t column = header.columns[index]; column < kColumnCount) {
      row[column] = text.substr(0, end);
    }
    text.remove_prefix(end + (last ? 1 : header.delimiter.size()));
  }
  return row;
}

// The parts of a heterogeneous job, shown as "13+1", go by their own ids, as they do while live.
void ReadIds(const Row& row, FinishedJob& job, Parsed<FinishedJob>& parsed) {
  std::string_view task = row[kShownId];
  const std::string_view array = TakeUntil(task, '_');
  if (task.empty()) {
    job.id = row[kRawId];
    return;
  }
  job.array_id = array;
  if (task.starts_with('[')) {
    job.id = fmt::format("{}_*", array);
    ApplyTasks(task.substr(1, task.find(']') - 1), job, parsed);
  } else {
    job.id = row[kShownId];
    job.raw_id = row[kRawId];
  }
}

void ReadRun(const Row& row, const ParseContext& context, FinishedJob& job,
             Parsed<FinishedJob>& parsed) {
  job.start_time = ParseInstant(row[kStartTime], context);
  job.run_seconds = ParseCount(row[kElapsed]);
  TrimToResize(job);
  job.energy_joules = IfMeasured(ParseBytes(row[kEnergy], 1));
  job.shares_energy = job.energy_joules.has_value();
  std::string_view exit = row[kExit];
  const Amount exit_code = ParseCount(TakeUntil(exit, ':'));
  ApplyExit(exit_code, ParseCount(exit), job);
  job.nodes = HostsOrWarn(row[kNodeList], "job", job.id, parsed);
}

// False if the row adds no job.
bool AddJob(const Row& row, const ParseContext& context, Parsed<FinishedJob>& parsed) {
  // The state can go on: "CANCELLED by 61002".
  const std::string_view state = row[kState].substr(0, row[kState].find(' '));
  const std::optional<Outcome> outcome = ClassifyOutcome(state);
  if (!outcome) return false;
  const Instant end = ParseInstant(row[kEndTime], context);
  if (!end) {
    parsed.Skip(fmt::format("job {} has ended, but has no end time", row[kRawId]));
    return false;
  }
  FinishedJob& job = parsed.records.emplace_back();
  ReadIds(row, job, parsed);
  job.name = row[kName];
  job.owner.queue = FirstOf(row[kPartition]);
  job.owner.user = row[kUser];
  job.owner.group = row[row[kGroup].empty() ? kGroupId : kGroup];
  job.owner.account = TextOrEmpty(row[kAccount]);
  job.owner.qos = FirstOf(row[kQos]);
  job.outcome = *outcome;
  job.native_outcome = state;
  job.submit_time = ParseInstant(row[kSubmitTime], context);
  job.eligible_time = ParseInstant(row[kEligibleTime], context);
  job.end_time = *end;
  job.time_limit_seconds = Times(ParseCount(row[kLimitMinutes]), 60);
  // The Start of a job that never ran can be when it was cancelled.
  const bool ran = row[kNodeList] != kNeverRan;
  ApplyTres(row[ran ? kAllocatedTres : kRequestedTres], job);
  if (ran) ReadRun(row, context, job, parsed);
  return true;
}

// A job's own TotalCPU is the sum over its steps, but is 0 too where nothing was gathered.
void AddStep(const Row& step, const Row& job_row, const ParseContext& context, FinishedJob& job,
             StepPeaks& peaks) {
  if (IsStepUnfinished(step[kState])) job.is_provisional = true;
  if (step[kStepUsage].empty()) return;
  if (!job.cpu_seconds) job.cpu_seconds = ParseClockDuration(job_row[kCpuTime]);
  peaks.Add(step[kStepUsage], ParseInstant(step[kStartTime], context),
            ParseInstant(step[kEndTime], context));
}

}  // namespace
}  // namespace sacct

bool IsPlaceholder(const FinishedJob& job, absl::Time now) {
  return job.owner.queue.empty() && job.name == "allocation" &&
         job.end_time > absl::ToDoubleSeconds(now - absl::UnixEpoch()) - sacct::kPlaceholderSeconds;
}

std::string SacctFormat() { return fmt::to_string(fmt::join(sacct::kFields, ",")); }

absl::StatusOr<Parsed<FinishedJob>> ParseSacct(std::string_view text, const ParseContext& context) {
  const bool complete = text.ends_with('\n');
  const std::optional<sacct::Header> header = sacct::ParseHeader(TakeUntil(text, '\n'));
  if (!header) return UnexpectedReply("sacct");
  if (!complete) return CutShort("sacct");

  Parsed<FinishedJob> parsed;
  std::optional<sacct::Row> job_row;  // That of the last record, while its steps follow.
  StepPeaks peaks;
  const auto end_steps = [&] {
    if (job_row) std::exchange(peaks, {}).ApplyTo(parsed.records.back());
  };
  for (int64_t number = 1; !text.empty(); ++number) {
    const std::optional<sacct::Row> row = sacct::TakeRow(text, *header);
    if (!row) return CutShort("sacct");
    std::string_view step = (*row)[sacct::kRawId];
    const std::string_view id = TakeUntil(step, '.');
    if (!ParseDigits(id)) {
      parsed.Skip(fmt::format("row {} of sacct has no job id", number));
    } else if (step.empty()) {
      end_steps();
      job_row = sacct::AddJob(*row, context, parsed) ? row : std::nullopt;
    } else if (job_row && (*job_row)[sacct::kRawId] == id) {
      sacct::AddStep(*row, *job_row, context, parsed.records.back(), peaks);
    }
  }
  end_steps();
  return parsed;
}

}  // namespace batchsight::slurm
