#include "exporter/accounting/versions.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "exporter/accounting/measures.h"
#include "exporter/accounting/plausibility.h"

namespace batchsight {
namespace {

// Both have the same id, submit time, start and part.
bool IsSameLoggedAttempt(const FinishedJob& one, const FinishedJob& other) {
  if (!one.part.empty()) return true;
  // A line may have been cut inside that number.
  if (one.attempt && other.attempt && !one.is_provisional && !other.is_provisional)
    return one.attempt == other.attempt;
  // A job ends for good only once, even if that is logged twice.
  if (one.end_time != other.end_time)
    return !MayRunAgain(one.outcome) && !MayRunAgain(other.outcome);
  return one.end_time > UsageStart(one) ||
         (one.outcome == Outcome::kRequeued) == (other.outcome == Outcome::kRequeued);
}

// Both have the same id and submit time. Slurm gives each requeue and resize a new one, and may
// correct any other field.
bool IsSameDatabaseAttempt(const FinishedJob& one, const FinishedJob& other) {
  if (one.start_time == other.start_time) return true;
  if (!one.submit_time) return false;
  return !one.start_time || !other.start_time || one.end_time == other.end_time ||
         (one.start_time < other.end_time && other.start_time < one.end_time);
}

// sacct leaves out the fraction of a second from an hour on, and slurmrestd does not.
bool IsSameCpuTime(Amount one, Amount other) {
  if (!one || !other) return one == other;
  return std::abs(*one - *other) < (*one >= kHour ? 1 : 0.002);
}

auto CountedFields(const FinishedJob& job) {
  const Resources& held = job.resources;
  return std::tie(job.id, job.owner, job.outcome, job.exit_code, job.signal, job.tasks, held.cpus,
                  held.gpus, held.memory_bytes, held.nodes, job.peak_memory_bytes,
                  job.energy_joules, job.shares_energy, job.billing_rate, job.submit_time,
                  job.eligible_time, job.start_time, job.end_time, job.run_seconds,
                  job.time_limit_seconds);
}

void KeepWhatIsKnown(FinishedJob& job, const FinishedJob& stored) {
  for (const OwnerField& field : kOwnerFields) {
    if ((job.owner.*field.member).empty()) job.owner.*field.member = stored.owner.*field.member;
  }
  // These two are worked out at each reading, from names and settings that may have changed since.
  if (!job.states_group && !stored.owner.group.empty() && !stored.owner.queue.empty())
    job.owner.group = stored.owner.group;
  if (!stored.owner.job_group.empty()) job.owner.job_group = stored.owner.job_group;
  // Grid Engine's records give these only with its settings at hand.
  for (const auto held : {&Resources::gpus, &Resources::memory_bytes}) {
    if (!(job.resources.*held)) job.resources.*held = stored.resources.*held;
  }
  // Whether it held its whole nodes is known only while they are listed.
  if (stored.energy_joules)
    job.shares_energy = stored.shares_energy && (job.shares_energy || !job.energy_joules);
  for (const auto figure : {&FinishedJob::cpu_seconds, &FinishedJob::peak_memory_bytes,
                            &FinishedJob::energy_joules, &FinishedJob::memory_bound_bytes,
                            &FinishedJob::peak_gpus_busy, &FinishedJob::peak_gpu_memory_bytes}) {
    if (!(job.*figure)) job.*figure = stored.*figure;
  }
  if (job.memory_resource.empty()) job.memory_resource = stored.memory_resource;
  // Its end may be no more than the moment at which it was read.
  if (!job.submit_time && !job.start_time) job.end_time = stored.end_time;
  DropImpossible(job, job.end_time);  // Format 1 stored anything.
}

}  // namespace

std::optional<StoredRecord> FindVersion(const ReadTransaction& transaction, const FinishedJob& job,
                                        Medium medium) {
  const auto first = [&](std::vector<StoredRecord> records,
                         const auto& is_same) -> std::optional<StoredRecord> {
    const auto same = std::ranges::find_if(
        records, [&](const StoredRecord& stored) { return is_same(stored.job, job); });
    if (same == records.end()) return std::nullopt;
    return std::move(*same);
  };
  if (medium == Medium::kFiles) return first(WithSameTimes(transaction, job), IsSameLoggedAttempt);

  std::optional<StoredRecord> found =
      first(WithSameSubmission(transaction, job.id, job.submit_time), IsSameDatabaseAttempt);
  if (found || job.raw_id.empty() || !job.submit_time) return found;
  // Until slurmdbd hears of its start, an array's task has no queue and goes by its raw id.
  return first(
      WithSameSubmission(transaction, job.raw_id, job.submit_time),
      [](const FinishedJob& stored, const FinishedJob&) { return stored.owner.queue.empty(); });
}

bool Supersedes(FinishedJob& job, const StoredRecord& stored, Medium medium) {
  const FinishedJob& old = stored.job;
  if (stored.is_altered) {
    if (job.owner.group.empty()) job.owner.group = old.owner.group;
    return CountedFields(job) != CountedFields(old) || job.cpu_seconds != old.cpu_seconds;
  }
  // Format 1 has a row for each element of a range in LSF.
  if (medium == Medium::kFiles && job.tasks > old.tasks) return false;
  const bool knows_less =
      job.cpu_seconds < old.cpu_seconds || (medium == Medium::kFiles && !old.is_provisional);
  if (job.is_provisional && knows_less) return false;
  KeepWhatIsKnown(job, old);
  return CountedFields(job) != CountedFields(old) ||
         !IsSameCpuTime(job.cpu_seconds, old.cpu_seconds);
}

bool NeedsReading(const ReadTransaction& transaction, FinishedJob listed) {
  DropImpossible(listed, transaction.now);
  const std::optional<StoredRecord> stored = FindVersion(transaction, listed, Medium::kDatabase);
  if (!stored || stored->job.is_provisional || stored->is_altered) return true;
  // These may come from the steps.
  listed.cpu_seconds = listed.peak_memory_bytes = listed.energy_joules = std::nullopt;
  listed.shares_energy = false;
  listed.exit_code = stored->job.exit_code;
  listed.signal = stored->job.signal;
  return Supersedes(listed, *stored, Medium::kDatabase);
}

}  // namespace batchsight
