#include "scrapers/slurm/squeue.h"

#include <algorithm>
#include <array>
#include <limits>

#include "absl/container/flat_hash_map.h"
#include "fmt/format.h"
#include "fmt/ranges.h"
#include "scrapers/slurm/array_range.h"
#include "scrapers/slurm/fields.h"
#include "scrapers/slurm/gres.h"
#include "scrapers/slurm/hostlist.h"
#include "scrapers/slurm/job_state.h"
#include "scrapers/text/status_macros.h"
#include "scrapers/text/strings.h"
#include "scrapers/text/values.h"

namespace batchsight::slurm {
namespace {

constexpr char kColumnSeparator = '\x1f';
constexpr char kRecordSeparator = '\x1e';
constexpr size_t kNonceDigits = 16;
constexpr double kSlurmNoValue = 0xfffffffe;

// clang-format off
enum Column {
  kRawId, kShownId, kArrayId, kArrayTasks, kHetId, kHetOffset,
  kState, kReason, kPartition, kUser, kGroup, kAccount, kQos,
  kNodeCount, kCpuCount, kTres,
  kGresRequest,
  kSubmitTime, kEligibleTime, kStartTime, kEndTime, kTimeLimit, kTimeUsed,
  kJobPriority, kRestartsAndDependency, kNodeList, kName, kColumnCount
};

using Columns = std::array<std::string_view, kColumnCount>;

// Numeric ids spare squeue a look-up for each job. The name comes last, as it can hold separators.
// A new field joins a column, after "|", so that older recordings still fit.
constexpr Columns kFields = {
  "JobID", "JobArrayID", "ArrayJobID", "ArrayTaskID", "HetJobID", "HetJobOffset",
  "State", "Reason", "Partition", "UserID", "GroupID", "Account", "QOS",
  "NumNodes", "NumCPUs", "tres-alloc",
  "tres-per-node:|,tres-per-job:|,tres-per-task:|,NumTasks:|,tres-per-socket",
  "SubmitTime", "EligibleTime", "StartTime", "EndTime", "TimeLimit", "TimeUsed",
  "PriorityLong", "RestartCnt:|,Dependency", "NodeList", "Name"
};
// clang-format on

// Empty if the reply does not end with a terminator.
std::string_view FindTerminator(std::string_view text) {
  const size_t start = text.rfind(kRecordSeparator);
  if (start == std::string_view::npos || !text.ends_with('\n')) return {};
  const std::string_view nonce = text.substr(start + 1, text.size() - start - 2);
  const bool valid = nonce.empty() || (nonce.size() == kNonceDigits &&
                                       std::ranges::all_of(nonce, absl::ascii_isxdigit));
  return valid ? text.substr(start) : std::string_view();
}

bool StartsLikeRecord(std::string_view text) {
  const size_t end = text.find_first_not_of("0123456789");
  return end > 0 && end != std::string_view::npos && text[end] == kColumnSeparator;
}

// `text` ends with `terminator`.
std::string_view TakeRecord(std::string_view& text, std::string_view terminator) {
  const bool has_nonce = terminator.size() > kNonceDigits;
  size_t end = text.find(terminator);
  while (!has_nonce && end + terminator.size() < text.size() &&
         !StartsLikeRecord(text.substr(end + terminator.size()))) {
    end = text.find(terminator, end + terminator.size());
  }
  const std::string_view record = text.substr(0, end);
  text.remove_prefix(end + terminator.size());
  return record;
}

std::optional<Columns> SplitColumns(std::string_view record) {
  Columns columns;
  for (size_t column = 0; column < kName; ++column) {
    const size_t end = record.find(kColumnSeparator);
    if (end == std::string_view::npos) return std::nullopt;
    columns[column] = record.substr(0, end);
    record.remove_prefix(end + 1);
  }
  columns[kName] = record;
  // Where accounts are not enforced, a separator in one would shift the QOS into this column.
  const std::string_view nodes = TextOrEmpty(columns[kNodeCount]);
  const bool in_place = nodes.empty() || absl::ascii_isdigit(nodes.front());
  return in_place && ParseDigits(columns[kRawId]) ? std::optional(columns) : std::nullopt;
}

// False if the job's place in its array cannot be read.
bool ReadIds(const Columns& columns, Job& job) {
  if (ParseDigits(columns[kHetId]) > 0) {
    job.het_id = columns[kHetId];
    job.het_offset = static_cast<int>(std::min<int64_t>(
        ParseDigits(columns[kHetOffset]).value_or(0), std::numeric_limits<int>::max()));
  }
  if (TextOrEmpty(columns[kArrayTasks]).empty()) {
    job.id = columns[kRawId];
    return true;
  }
  const std::optional<int64_t> tasks = CountArrayTasks(columns[kArrayTasks]);
  if (!tasks || !ParseDigits(columns[kArrayId])) return false;
  job.array_id = columns[kArrayId];
  // A remainder of one task differs from that task only by its brackets.
  if (Contains(columns[kShownId], "[") || !ParseDigits(columns[kArrayTasks])) {
    job.id = fmt::format("{}_*", job.array_id);
    job.tasks = *tasks;
  } else {
    job.id = fmt::format("{}_{}", job.array_id, columns[kArrayTasks]);
    job.raw_id = columns[kRawId];
  }
  return true;
}

void ReadState(const Columns& columns, Job& job) {
  job.native_state = columns[kState];
  job.state = ClassifyJobState(columns[kState]);
  if (job.state != JobState::kPending) return;
  ApplyReason(ClassifyReason(columns[kReason]), job);
}

Resources ReadResources(const Columns& columns) {
  const std::string_view tres = columns[kTres];
  Resources resources{.cpus = TresValue(tres, "cpu"),
                      .memory_bytes = TresValue(tres, "mem", kMebibyte),
                      .nodes = TresValue(tres, "node")};
  if (!resources.cpus) resources.cpus = ParseCount(columns[kCpuCount]);
  if (!resources.nodes) resources.nodes = ParseCount(columns[kNodeCount]);

  std::string_view parts = columns[kGresRequest];
  GresRequest request{.per_node = TakeUntil(parts, '|'),
                      .per_job = TakeUntil(parts, '|'),
                      .per_task = TakeUntil(parts, '|'),
                      .nodes = resources.nodes};
  if (const Amount tasks = ParseCount(TakeUntil(parts, '|')); tasks > 0 && tasks < kSlurmNoValue) {
    request.tasks = tasks;
  }
  request.per_socket = parts;
  resources.gpus = JobGpus(tres, request);
  MarkUnreadable(tres, resources);
  return resources;
}

// Slurm keeps forecasts in the same fields as facts.
void ReadTimes(const Columns& columns, const ParseContext& context, Job& job) {
  job.submit_time = ParseInstant(columns[kSubmitTime], context);
  job.eligible_time = ParseInstant(columns[kEligibleTime], context);
  job.time_limit_seconds = ParseClockDuration(columns[kTimeLimit]);
  const Instant start = ParseInstant(columns[kStartTime], context);
  if (job.state == JobState::kPending) {
    job.expected_start_time = start;
    return;
  }
  const Amount run_seconds = ParseClockDuration(columns[kTimeUsed]);
  if (job.state == JobState::kFinished) {
    job.end_time = ParseInstant(columns[kEndTime], context);
    // The StartTime of a job that never ran is when it was cancelled.
    if (TextOrEmpty(columns[kNodeList]).empty() && run_seconds.value_or(0) == 0) return;
  }
  job.start_time = start;
  job.run_seconds = run_seconds;
}

// When squeue folds tasks in, it writes the range anew, without a step or a limit.
void NoteIfFolded(const Columns& columns, SqueueReply& reply) {
  const Job& job = reply.jobs.records.back();
  const std::string_view tasks = columns[kArrayTasks];
  if (job.tasks < 2 || tasks.find_first_of(":%") != std::string_view::npos) return;
  reply.folded.push_back({.place = reply.jobs.records.size() - 1,
                          .has_several_reasons = HasSeveralReasons(columns[kReason]),
                          .ranges = static_cast<size_t>(std::ranges::count(tasks, ',')) + 1});
}

// The text of the columns from `first` to `last`.
std::string_view Span(const Columns& columns, Column first, Column last) {
  return {columns[first].begin(), columns[last].end()};
}

// What was read from each text. Most jobs repeat the owner and the size of some other.
template <typename Value>
class Known {
 public:
  Value Of(std::string_view text, const auto& read) {
    if (const auto known = values_.find(ToAbsl(text)); known != values_.end()) return known->second;
    if (values_.size() == kMostKnown) values_.clear();
    return values_.emplace(text, read()).first->second;
  }

 private:
  static constexpr size_t kMostKnown = 20'000;

  absl::flat_hash_map<std::string, Value> values_;
};

Owner ReadOwner(const Columns& columns) {
  return {.queue = std::string(FirstOf(columns[kPartition])),
          .user = std::string(columns[kUser]),
          .group = std::string(columns[kGroup]),
          .account = std::string(TextOrEmpty(columns[kAccount])),
          .qos = std::string(FirstOf(columns[kQos]))};
}

}  // namespace

class SqueueParser::Records {
 public:
  explicit Records(const ParseContext& context) : context_(context) {}

  void Add(std::string_view record) {
    ++count_;
    if (const std::optional<Columns> columns = SplitColumns(record)) return AddJob(*columns);
    reply.jobs.Skip(fmt::format("record {} of squeue does not fit the columns", count_));
  }

  bool empty() const { return count_ == 0; }

  SqueueReply reply;

 private:
  void AddJob(const Columns& columns) {
    Parsed<Job>& parsed = reply.jobs;
    Job& job = parsed.records.emplace_back();
    if (!ReadIds(columns, job)) {
      parsed.records.pop_back();
      return parsed.Skip(fmt::format("job {} has an unreadable array range", columns[kRawId]));
    }
    job.name = columns[kName];
    job.owner = owners_.Of(Span(columns, kPartition, kQos), [&] { return ReadOwner(columns); });
    ReadState(columns, job);
    std::tie(job.resources, job.billing_rate) = sizes_.Of(
        Span(columns, kNodeCount, kGresRequest),
        [&] { return std::pair(ReadResources(columns), TresValue(columns[kTres], "billing")); });
    ReadTimes(columns, context_, job);
    job.priority = ParseCount(columns[kJobPriority]);
    std::string_view rest = columns[kRestartsAndDependency];
    job.restarts = ParseCount(TakeUntil(rest, '|'));
    if (job.state == JobState::kPending) {
      job.dependency = TextOrEmpty(rest);
      if (Contains(columns[kPartition], ",")) job.queues = columns[kPartition];
      return NoteIfFolded(columns, reply);
    }
    job.nodes = HostsOrWarn(columns[kNodeList], "job", job.id, parsed);
  }

  const ParseContext context_;
  size_t count_ = 0;
  Known<SharedOwner> owners_;
  Known<std::pair<Resources, Amount>> sizes_;
};

SqueueParser::SqueueParser(const ParseContext& context, size_t expected_jobs)
    : records_(std::make_unique<Records>(context)) {
  // Growing would hold two copies for a moment. Unused room is never paged in.
  records_->reply.jobs.records.reserve(expected_jobs + expected_jobs / 4);
}

SqueueParser::~SqueueParser() = default;

size_t SqueueParser::Consume(std::string_view text, std::string_view terminator) {
  size_t start = 0;
  size_t end = text.find(terminator);
  while (end != std::string_view::npos) {
    const size_t next_start = end + terminator.size();
    const size_t next_end = text.find(terminator, next_start);
    if (next_end == std::string_view::npos) break;
    records_->Add(text.substr(start, end - start));
    start = next_start;
    end = next_end;
  }
  return start;
}

absl::StatusOr<SqueueReply> SqueueParser::Finish(std::string_view text) && {
  if (records_->empty() && TrimStart(text).empty()) return SqueueReply();
  const std::string_view terminator = FindTerminator(text);
  if (terminator.empty()) {
    return StartsLikeRecord(text) ? CutShort("squeue") : UnexpectedReply("squeue");
  }
  std::vector<std::string_view> rest;
  while (!text.empty()) rest.push_back(TakeRecord(text, terminator));
  std::vector<Job>& jobs = records_->reply.jobs.records;
  jobs.reserve(jobs.size() + rest.size());
  for (const std::string_view record : rest) records_->Add(record);
  return std::move(records_->reply);
}

std::string SqueueFormat(std::string_view nonce) {
  const std::string between = {':', kColumnSeparator, ','};
  return fmt::format("{}:{}{}", fmt::join(kFields, between), kRecordSeparator, nonce);
}

std::string SqueueTerminator(std::string_view nonce) {
  return kRecordSeparator + std::string(nonce) + '\n';
}

absl::StatusOr<SqueueReply> ParseSqueueReply(std::string_view text, const ParseContext& context) {
  return SqueueParser(context).Finish(text);
}

absl::StatusOr<Parsed<Job>> ParseSqueue(std::string_view text, const ParseContext& context) {
  ASSIGN_OR_RETURN(SqueueReply reply, ParseSqueueReply(text, context));
  return std::move(reply.jobs);
}

}  // namespace batchsight::slurm
