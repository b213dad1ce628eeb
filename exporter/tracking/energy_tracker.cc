#include "exporter/tracking/energy_tracker.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "exporter/accounting/measures.h"
#include "exporter/energy/split.h"
#include "exporter/tracking/job_history.h"

namespace batchsight {
namespace {

// A node that has been silent still charges the jobs that ended this long ago.
constexpr double kHoldersLast = 1800;
// A job that has left the listing is taken to have ended halfway, but no later than this.
constexpr double kLongestUnseenRun = 60;

// The CPUs that a job's cgroup kept busy between two readings, if it was there at the second.
Amount BusyCpus(const NodeEvidence* before, const NodeEvidence* after, const ShortText& raw_id,
                Instant started) {
  const JobEvidence* job = after == nullptr ? nullptr : FindJob(*after, raw_id);
  if (job == nullptr || !job->cpu_seconds || !after->jobs_read_at) return std::nullopt;
  const JobEvidence* earlier = before == nullptr ? nullptr : FindJob(*before, raw_id);
  const Instant last_read = before == nullptr ? Instant() : before->jobs_read_at;
  const bool goes_on = earlier != nullptr && earlier->cpu_seconds && last_read &&
                       earlier->cpu_seconds <= job->cpu_seconds;
  const Instant since = goes_on ? last_read : std::max(last_read, started);
  if (!since) return std::nullopt;
  return Ratio(*job->cpu_seconds - (goes_on ? *earlier->cpu_seconds : 0),
               *after->jobs_read_at - *since);
}

// The work of jobs that came and went between two readings. It shows only in the node's own CPU
// time, which is read at other moments, and they can have run only on CPUs that were free.
double UnseenBusyCpus(const NodeEvidence* before, const NodeEvidence& after,
                      const MeteredNode& node, std::span<const JobOnMeter> jobs) {
  if (before == nullptr || !before->user_cpu_seconds || !after.user_cpu_seconds ||
      !before->jobs_read_at || !after.jobs_read_at) {
    return 0;
  }
  const Amount all = Ratio(*after.user_cpu_seconds - *before->user_cpu_seconds,
                           *after.jobs_read_at - *before->jobs_read_at);
  double seen = node.other_busy_cpus;
  double free = node.cpus - node.other_busy_cpus;
  for (const JobOnMeter& job : jobs) {
    seen += job.busy_cpus * job.presence;
    free -= job.cpus * job.presence;
  }
  return all > 1.25 * seen + 0.5 ? std::max(0.0, std::min(*all - seen, free)) : 0;
}

void AddAmount(Amount& total, Amount amount) { AddTo({&total, 1}, {&amount, 1}); }

}  // namespace

struct EnergyTracker::Interval {
  ShortText node;
  NodeEnergy energy;
  const NodeEvidence* before = nullptr;
  const NodeEvidence* after = nullptr;
  std::span<const Holder* const> holders;
};

bool EnergyTracker::HasWork(std::span<const SharedPeriod> periods, const NodeReports& nodes) const {
  return !meters_.empty() || nodes.has_watts() ||
         std::ranges::any_of(periods, &EvidencePeriod::has_energy);
}

void EnergyTracker::NoteJobs(const Poll& poll) {
  const double last = std::exchange(listed_at_, poll.now).value_or(-HUGE_VAL);
  if (poll.now - last > kLongestPollGap) watched_since_ = poll.now;
  const double ended_at = last + std::min((poll.now - last) / 2, kLongestUnseenRun);
  while (!ended_.empty() && ended_.front().to < last - kHoldersLast) ended_.pop_front();
  const auto end = [&](Holder holder, double time) {
    holder.to = time;
    ended_.push_back(std::move(holder));
  };
  for (const Running& running : poll.jobs) {
    const Job& job = *running.job;
    const auto [entry, is_new] = running_.try_emplace(job.id);
    Holder& holder = entry->second;
    const bool is_same_run = !is_new && holder.start_time == running.start_time;
    if (!is_same_run || holder.nodes != job.nodes || holder.resources.cpus != job.resources.cpus) {
      const double from = is_same_run ? ended_at : running.since;
      if (!is_new) end(std::move(holder), std::min(from, ended_at));
      holder = {job.id,        RawIdOf(job),       job.owner, job.nodes,
                job.resources, running.start_time, from};
    }
    holder.owner = job.owner;
    holder.to = poll.now;
    holder.busy_ratio = running.busy_ratio;
    holder.is_idle = running.is_idle;
  }
  absl::erase_if(running_, [&](auto& entry) {
    if (entry.second.to == poll.now) return false;
    end(std::move(entry.second), ended_at);
    return true;
  });
}

void EnergyTracker::Charge(const Interval& interval, const Poll& poll, Charges& charges,
                           const AddToJob& add) {
  const NodeEnergy& energy = interval.energy;
  const double span = energy.to - energy.from;
  std::vector<const Holder*> holders;
  std::vector<JobOnMeter> jobs;
  for (const Holder* holder : interval.holders) {
    // The reading can be a moment newer than the listing's whole second.
    const double to = holder->to == poll.now ? HUGE_VAL : holder->to;
    const double seconds = std::min(to, energy.to) - std::max(holder->from, energy.from);
    if (seconds <= 0) continue;
    const auto nodes = static_cast<double>(holder->nodes.size());
    const double cpus = holder->resources.cpus.value_or(nodes) / nodes;
    const Amount busy =
        BusyCpus(interval.before, interval.after, holder->raw_id, holder->start_time);
    holders.push_back(holder);
    jobs.push_back({holder->raw_id, seconds / span, cpus,
                    holder->resources.gpus.value_or(0) / nodes,
                    busy.value_or(cpus * holder->busy_ratio.value_or(1))});
  }

  const NodeReports::Report& listed = poll.nodes.Of(interval.node);
  MeteredNode node{.cpus = listed.is_exclusive ? 0 : listed.cpus};
  if (interval.after != nullptr) {
    node.gpus = interval.after->gpus;
    for (const JobEvidence& job : interval.after->jobs) {
      if (std::ranges::count(jobs, job.id, &JobOnMeter::raw_id) == 0)
        node.other_busy_cpus += BusyCpus(interval.before, interval.after, job.id, {}).value_or(0);
    }
    node.other_busy_cpus += UnseenBusyCpus(interval.before, *interval.after, node, jobs);
  }
  const bool is_idle = jobs.empty() && energy.from >= watched_since_ &&
                       (interval.after == nullptr || interval.after->jobs.empty());
  node.idle_joules = meters_.IdleJoules(interval.node, energy, is_idle, poll.options);

  const std::vector<double> shares = SplitEnergy(energy, node, jobs);
  double unallocated = energy.Total();
  for (size_t i = 0; i < jobs.size(); ++i) {
    // The cards alone say nothing of a job that holds none, and do not make a job metered.
    if (energy.host_joules == 0 && shares[i] == 0) continue;
    const Holder& holder = *holders[i];
    const double seconds =
        energy.meter == Meter::kGpu ? 0 : std::min(energy.seconds, span) * jobs[i].presence;
    const EnergyFactors& factors = poll.options.factors;
    AddTo(charges.Of(holder.owner).energy,
          std::to_array<Amount>({shares[i], factors.Grams(shares[i]), factors.Cost(shares[i]),
                                 holder.is_idle ? shares[i] : 0, jobs[i].cpus * seconds}));
    add(holder.id, holder.start_time, energy.meter, shares[i],
        seconds / static_cast<double>(holder.nodes.size()));
    unallocated -= shares[i];
  }
  unallocated = std::max(0.0, unallocated);
  AddTo(charges.unallocated_joules,
        std::to_array<Amount>({unallocated, is_idle ? unallocated : 0}));
  AddAmount(charges.metered_joules.at(static_cast<size_t>(energy.meter)), energy.Total());
}

void EnergyTracker::Note(const Poll& poll, Charges& charges, const AddToJob& add) {
  meters_.Maintain(poll.now);
  NoteJobs(poll);
  const bool has_watts = poll.nodes.has_watts() && poll.nodes.IsCurrent(poll.now);
  if (poll.periods.empty() && !has_watts) return;
  have_meters_moved_ = true;

  absl::flat_hash_map<std::string_view, std::vector<const Holder*>> by_node;
  const auto place = [&](const Holder& holder) {
    for (const std::string& node : holder.nodes) by_node[node].push_back(&holder);
  };
  for (const auto& [id, holder] : running_) place(holder);
  for (const Holder& holder : ended_) place(holder);

  const EvidencePeriod* before = poll.before;
  for (const SharedPeriod& period : poll.periods) {
    for (const NodeEvidence& node : period->nodes()) {
      const ShortText name(node.name);
      if (!node.energy || period->Find(name) != &node) continue;
      // Nobody knows which jobs ran before the first listing.
      if (period != poll.periods.back() && period->time() < watched_since_ && !meters_.Knows(name))
        continue;
      const Amount watts = has_watts ? poll.nodes.Of(node.name).watts : Amount();
      if (auto energy = meters_.Read(name, *node.energy, period->time(), watts, poll.options)) {
        Charge({name, *std::move(energy), before == nullptr ? nullptr : before->Find(name), &node,
                by_node[node.name]},
               poll, charges, add);
      }
    }
    before = period.get();
  }
  for (const auto& [name, node] : poll.nodes.all()) {
    if (!has_watts || !node.watts) continue;
    if (auto energy = meters_.Integrate(name, *node.watts, poll.now))
      Charge({name, *std::move(energy), nullptr, nullptr, by_node[name]}, poll, charges, add);
  }
}

void EnergyTracker::ForgetJobs() {
  running_.clear();
  ended_.clear();
  listed_at_.reset();
}

std::optional<std::string> EnergyTracker::TakeMeters() {
  return std::exchange(have_meters_moved_, false) ? std::optional(meters_.Encode()) : std::nullopt;
}

}  // namespace batchsight
