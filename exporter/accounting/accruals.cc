#include "exporter/accounting/accruals.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "exporter/accounting/clock_step.h"
#include "exporter/accounting/job_store.h"
#include "exporter/accounting/plausibility.h"
#include "exporter/ledger/schema.h"

namespace batchsight {
namespace {

constexpr std::string_view kClockOffset = "clock_offset";

// A listing and the accounting may disagree this much on when an attempt started.
constexpr double kStartSlack = 5;
// A listing may be this much older than the time that it comes with.
constexpr double kListingAge = 60;
// A row may lag this far behind the listing's run time before it is written again.
constexpr double kLongestLag = 10;
// A scheduler may bring a run time up to date this seldom.
constexpr double kRunTimeSlack = 600;

// Whether `record` is the end of the attempt that was seen running from `start` to `last_seen`.
bool Ends(const FinishedJob& record, double start, double last_seen) {
  if (!record.start_time) return false;
  if (std::abs(*record.start_time - start) < 1) return true;
  return start < record.end_time && *record.start_time <= last_seen + kStartSlack;
}

// Grid Engine's records have the times of a node's clock, which may be wrong. A job's last record
// then still ends whatever run of it was seen since its submission.
bool EndsTheJob(const FinishedJob& record, double start) {
  return !MayRunAgain(record.outcome) && record.submit_time &&
         *record.submit_time <= start + kStartSlack && record.end_time >= start - kDay;
}

bool HoldsTheSame(const Resources& one, const Resources& other) {
  return one.cpus == other.cpus && one.gpus == other.gpus &&
         one.memory_bytes == other.memory_bytes && one.nodes == other.nodes;
}

Amount ListedRunSeconds(const Job& job, double now) {
  if (job.run_seconds || job.state != JobState::kRunning) return job.run_seconds;
  return now - *job.start_time;
}

// Nothing if accounting has settled the job: the listing may be the older of the two. A job that
// was resized, though, runs on from the end of its record.
std::optional<Accrual> FirstAccrual(Transaction& transaction, const Job& job, double now) {
  const double start = *job.start_time;
  Accrual accrual{start, start};
  bool is_settled = false;
  std::optional<Resources> earlier;
  ForEachAttempt(transaction, job.id, [&](const FinishedJob& record, OwnerId) {
    if (!record.part.empty()) return;
    is_settled |= EndsTheJob(record, start) && record.submit_time == job.submit_time;
    if (!Ends(record, start, now)) return;
    is_settled |= !MayRunAgain(record.outcome);
    earlier = record.resources;
    accrual.last_seen = accrual.start_time = std::max(accrual.start_time, record.end_time);
    accrual.run_seconds += RunSeconds(record).value_or(0);
    AddTo({&accrual.cpu_seconds, 1}, {&record.cpu_seconds, 1});
  });
  if (is_settled) return std::nullopt;
  if (earlier) {
    const double slack = earlier->cpus == job.resources.cpus ? kListingAge : 0;
    if (now <= accrual.start_time + slack ||
        ListedRunSeconds(job, now) <= accrual.run_seconds + slack) {
      return std::nullopt;
    }
  }
  accrual.owner = transaction.owners.IdOf(*job.owner);
  return accrual;
}

// What the listing says that the job has held and used of its CPUs, where it says so.
std::pair<Amount, Amount> MeasuredCpu(const Job& job, double now) {
  const JobUsage& usage = job.usage;
  if (usage.measured_cpu_used_seconds)
    return {usage.measured_cpu_seconds, usage.measured_cpu_used_seconds};
  if (!usage.cpu_seconds) return {};
  return {Product(job.resources.cpus, ListedRunSeconds(job, now)), usage.cpu_seconds};
}

// The listing's totals, less what the records of a resized job's earlier sizes have of them.
JobUsage NotYetRecorded(Transaction& transaction, const Job& job, const Accrual& row, double now) {
  JobUsage left = job.usage;
  if (row.start_time <= *job.start_time) return left;
  ForEachAttempt(transaction, job.id, [&](const FinishedJob& record, OwnerId) {
    if (!record.part.empty() || !Ends(record, *job.start_time, now)) return;
    const MeasuredUse& measured = record.measured;
    for (const auto& [total, recorded] :
         {std::pair(&left.energy_joules, EnergyOf(record).joules),
          {&left.metered_seconds, measured.metered_seconds},
          {&left.blocking_cpu_seconds, measured.blocking_cpu_seconds},
          {&left.blocking_gpu_seconds, measured.blocking_gpu_seconds}}) {
      *total = Unused(*total, recorded.value_or(0));
    }
  });
  return left;
}

// Brings the measured fields of `usage` up to the listing's totals. Those may lag, as after a
// restart, and then change nothing.
void SetMeasured(const Job& job, Amount cpu_held, const JobUsage& left, Usage& usage) {
  if (cpu_held && usage[kCpuUsed]) {
    usage[kCpuMeasured] = std::max(usage[kCpuMeasured], std::min(cpu_held, usage[kCpuAllocated]));
    usage[kCpuWasted] = Unused(usage[kCpuMeasured], usage[kCpuUsed]);
  }
  const Amount metered = Product(left.metered_seconds, job.resources.cpus);
  for (const auto& [field, amount] : {std::pair(kEnergy, left.energy_joules),
                                      {kEnergyMetered, metered},
                                      {kCpuBlocking, left.blocking_cpu_seconds},
                                      {kGpuBlocking, left.blocking_gpu_seconds}}) {
    usage[field] = std::max(usage[field], amount);
  }
  usage[kEnergyMetered] = std::min(usage[kEnergyMetered], usage[kCpuAllocated]);
  const Amount gpu_held = std::min(job.usage.measured_gpu_seconds, usage[kGpuAllocated]);
  const Amount busy = Ratio(job.usage.measured_gpu_used_seconds, job.usage.measured_gpu_seconds);
  if (!busy || gpu_held <= usage[kGpuMeasured]) return;
  usage[kGpuMeasured] = gpu_held;
  usage[kGpuWasted] = Unused(gpu_held, Product(gpu_held, busy));
}

}  // namespace

void AddUsage(Counters& counters, OwnerId owner, const Usage& usage, CounterStart counter_start,
              double sign) {
  counters.Add({kUsageCounters, owner}, std::span(usage).first(kCost + 1), counter_start, sign);
  if (usage[kCpuWasted] || usage[kGpuWasted])
    counters.Add({kWasteCounters, owner}, WasteOf(usage), counter_start, sign);
}

struct Accruals::Poll {
  const RateHistory& rates;
  double now = 0;  // In whole seconds, like the run times of a listing.
  double previous = 0;
  double step = 0;                 // The part of the time between them that did not pass.
  std::map<OwnerId, Usage> added;  // In order, so that the same polls give the same text.
};

Accruals::Accruals(Transaction& transaction)
    : until_(AccruedUntil(transaction.database)),
      clock_offset_(RecallNumber(transaction.database, kClockOffset).value_or(0)) {
  ForEachAccrual(transaction, -HUGE_VAL,
                 [&](std::string_view id, const Accrual& row) { open_[id].push_back({row}); });
}

void Accruals::Accrue(Transaction& transaction, const std::vector<Job>& jobs, double steady,
                      const RateHistory& rates, CounterStart counter_start) {
  Poll poll{rates, std::floor(transaction.now)};
  NoteClock(transaction, steady, poll);
  ++polls_;
  for (const Job& job : jobs) {
    if (job.state != JobState::kRunning && job.state != JobState::kSuspended) continue;
    Entry* entry = FindOrBegin(transaction, job, poll.now);
    if (entry != nullptr && std::exchange(entry->poll, polls_) != polls_)
      Advance(transaction, job, *entry, poll);
  }
  for (const auto& [owner, usage] : poll.added)
    AddUsage(transaction.counters, owner, usage, counter_start);
  NoteGone(transaction, poll);
  until_ = poll.now;
  StoreAccruedUntil(transaction.database, poll.now);
}

void Accruals::NoteClock(Transaction& transaction, double steady, Poll& poll) {
  poll.previous = until_.value_or(poll.now);
  poll.step = ClockStep(poll.now - poll.previous, steady_ ? steady - *steady_ : Amount());
  steady_ = steady;
  if (poll.step == 0) return;
  clock_offset_ += poll.step;
  if (std::abs(clock_offset_) <= kRunTimeSlack) clock_offset_ = 0;
  Remember(transaction.database, kClockOffset, clock_offset_);
}

double Accruals::LastSeen(const Accrual& row) const {
  return row.status == Accrual::Status::kGone ? row.last_seen : until_.value_or(row.last_seen);
}

Accruals::Entry* Accruals::FindOrBegin(Transaction& transaction, const Job& job, double now) {
  if (!job.start_time) return nullptr;
  if (const auto known = open_.find(job.id); known != open_.end()) {
    Entry* found = nullptr;
    for (Entry& entry : known->second) {
      const Accrual& row = entry.row;
      if (job.start_time == row.start_time) return &entry;
      // An attempt cannot begin while the one before it is seen running.
      const double seen = std::min(LastSeen(row), now) - kStartSlack;
      if (found == nullptr && job.start_time <= std::max(row.start_time, seen)) found = &entry;
    }
    if (found != nullptr) return found;
  }
  const std::optional<Accrual> row = FirstAccrual(transaction, job, now);
  return row ? &open_[job.id].emplace_back(Entry{*row}) : nullptr;
}

// By how much the listing's run time is above `counted`, as far as that can be believed. Nothing is
// lost by doubt, since the job's record settles it.
double Accruals::RunTimeAdded(const Job& job, double counted, const Poll& poll) const {
  double run = ListedRunSeconds(job, poll.now).value_or(0);
  const double passed = poll.now - poll.previous - poll.step;
  // A run time that is worked out from the clock steps with it. A long absence also looks like a
  // step, but leaves a job within its limit.
  if (clock_offset_ > 0 && run - counted > std::max(clock_offset_ / 2, passed + kRunTimeSlack) &&
      (clock_offset_ <= kLongestBelievedAbsence || run > job.time_limit_seconds)) {
    run -= clock_offset_;
  }
  const double longest = 2 * job.time_limit_seconds.value_or(kLongestRun) + 30 * kDay;
  return run > std::min(longest, kLongestRun) ? 0 : std::max(0.0, run - counted);
}

void Accruals::Advance(Transaction& transaction, const Job& job, Entry& entry, Poll& poll) {
  Accrual& row = entry.row;
  const bool is_running = row.status == Accrual::Status::kRunning;
  const double counted = row.run_seconds + (is_running ? poll.previous - row.last_seen : 0);
  const double seconds = RunTimeAdded(job, counted, poll);
  auto [cpu_held, cpu_used] = MeasuredCpu(job, poll.now);
  if (cpu_used > MostCpuSeconds(job.resources, counted + seconds)) cpu_held = cpu_used = {};
  const bool has_used_more = cpu_used > row.cpu_seconds;
  double measured = 0;
  for (const Amount amount : {cpu_held, job.usage.measured_gpu_seconds, job.usage.energy_joules,
                              job.usage.blocking_cpu_seconds, job.usage.blocking_gpu_seconds}) {
    measured += amount.value_or(0);
  }
  const bool is_measured_anew = std::exchange(entry.measured_seconds, measured) != measured;
  const double gap = poll.now - poll.previous;
  if (entry.listed && row.status != Accrual::Status::kGone && poll.step == 0 && gap >= 0 &&
      !has_used_more && !is_measured_anew && HoldsTheSame(*entry.listed, job.resources) &&
      row.billing_rate == job.billing_rate) {
    if (!is_running && seconds == 0) return;
    if (is_running && seconds >= gap && seconds <= gap + kLongestLag)
      return AddTo(poll.added[row.owner], row.UsageIn(gap));
  }

  row.Extend(poll.previous);
  Resources held = entry.listed.emplace(job.resources);
  row.billing_rate = job.billing_rate;
  DropImpossible(held, row.billing_rate);
  Usage more = UsageOf(held, seconds, row.billing_rate, job.owner->queue, poll.rates,
                       poll.now - seconds, poll.now);
  if (has_used_more) {
    more[kCpuUsed] = *cpu_used - row.cpu_seconds.value_or(0);
    row.cpu_seconds = cpu_used;
  }
  AddTo(row.usage, more);
  const Usage before = row.usage;
  SetMeasured(job, cpu_held, NotYetRecorded(transaction, job, row, poll.now), row.usage);
  for (const UsageField field : {kCpuWasted, kGpuWasted}) {
    if (row.usage[field]) more[field] = *row.usage[field] - before[field].value_or(0);
  }
  AddTo(poll.added[row.owner], more);
  row.run_seconds += seconds;
  row.last_seen = poll.now;
  row.status = seconds > 0 && job.state == JobState::kRunning ? Accrual::Status::kRunning
                                                              : Accrual::Status::kStanding;
  row.hourly = UsageOf(held, kHour, row.billing_rate, job.owner->queue, poll.rates.back().billing);
  StoreAccrual(transaction.database, job.id, row);
}

void Accruals::NoteGone(Transaction& transaction, const Poll& poll) {
  std::vector<double> gone_at;
  for (auto& [id, entries] : open_) {
    for (Entry& entry : entries) {
      if (entry.poll == polls_) continue;
      Accrual& row = entry.row;
      const double latest = std::max(poll.now, row.start_time);
      if (row.status != Accrual::Status::kGone || row.last_seen > latest) {
        row.Extend(poll.previous);
        row.status = Accrual::Status::kGone;
        row.last_seen = std::min(row.last_seen, latest);
        StoreAccrual(transaction.database, id, row);
      }
      gone_at.push_back(row.last_seen);
    }
  }
  if (gone_at.size() <= kMostUnsettled) return;
  const auto last = gone_at.end() - kMostUnsettled - 1;
  std::ranges::nth_element(gone_at, last);
  EraseGoneBefore(transaction, std::nextafter(*last, HUGE_VAL), true);
}

void Accruals::EraseGoneBefore(Transaction& transaction, double time, bool takes_back) {
  for (auto& [id, entries] : open_) {
    for (auto entry = entries.begin(); entry != entries.end();) {
      const Accrual& row = entry->row;
      if (row.status != Accrual::Status::kGone || row.last_seen >= time) {
        ++entry;
        continue;
      }
      if (takes_back)
        AddUsage(transaction.counters, row.owner, row.usage, CounterStart::kFromZero, -1);
      DeleteAccrual(transaction.database, id, row);
      entry = entries.erase(entry);
    }
  }
  absl::erase_if(open_, [](const auto& job) { return job.second.empty(); });
}

void Accruals::DeleteGoneBefore(Transaction& transaction, double time) {
  EraseGoneBefore(transaction, time, false);
}

Accruals::Entry* Accruals::FindAttempt(const FinishedJob& job) {
  const auto known = open_.empty() ? open_.end() : open_.find(ShortText(job.id));
  if (known == open_.end()) return nullptr;
  const auto distance = [&](const Entry& entry) {
    return std::abs(entry.row.start_time - job.start_time.value_or(0));
  };
  Entry* nearest = nullptr;
  for (Entry& entry : known->second) {
    if (!Ends(job, entry.row.start_time, LastSeen(entry.row))) continue;
    if (nearest == nullptr || distance(entry) < distance(*nearest)) nearest = &entry;
  }
  Entry& last = known->second.back();
  return nearest == nullptr && EndsTheJob(job, last.row.start_time) ? &last : nearest;
}

OwnerId Accruals::OwnerOf(Transaction& transaction, const FinishedJob& job) {
  const Entry* entry = job.owner.group.empty() ? FindAttempt(job) : nullptr;
  if (entry == nullptr) return transaction.owners.IdOf(job.owner);
  Owner owner = job.owner;
  owner.group = transaction.owners.Get(entry->row.owner)->group;
  return transaction.owners.IdOf(owner);
}

void Accruals::Settle(Transaction& transaction, const FinishedJob& job, Usage usage, OwnerId owner,
                      CounterStart counter_start) {
  Entry* entry = job.part.empty() ? FindAttempt(job) : nullptr;
  if (entry == nullptr) return AddUsage(transaction.counters, owner, usage, counter_start);

  Accrual& row = entry->row;
  row.Extend(until_.value_or(0));
  // Value never moves between series: what accrued stays, and so does the excess to make up for.
  AddTo(usage, row.usage, -1);
  Usage excess;
  for (size_t i = 0; i < usage.size(); ++i) {
    if (usage[i].value_or(0) < 0) std::swap(usage[i], excess[i]);
  }
  AddUsage(transaction.counters, owner, usage, counter_start);
  AddUsage(transaction.counters, row.owner, excess, counter_start);
  DeleteAccrual(transaction.database, job.id, row);
  const auto known = open_.find(ShortText(job.id));
  known->second.erase(known->second.begin() + (entry - known->second.data()));
  if (known->second.empty()) open_.erase(known);
}

void Accruals::ForEach(const VisitAccrual& visit) const {
  for (const auto& [id, entries] : open_) {
    for (const Entry& entry : entries) {
      Accrual row = entry.row;
      row.Extend(until_.value_or(0));
      visit(id, row);
    }
  }
}

}  // namespace batchsight
