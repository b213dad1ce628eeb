#include "tests/sim/schedule.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>

namespace batchsight::sim {
namespace {

// Lanes take their ids from below this, and the backlog from above.
constexpr int64_t kLaneIds = 60'000'000;
// No turn is shorter, so a lane needs at most one id a tick.
constexpr Seconds kIdTick = 10 * kMinute;

Seconds Scaled(Seconds duration, double factor) { return static_cast<Seconds>(duration * factor); }

Seconds RoundUp(Seconds duration, Seconds step) { return (duration + step - 1) / step * step; }

int PickUser(const Work& work, Dice& dice) {
  const int account = work.accounts[dice.Chance(0.65) ? 0 : 1];
  const double rank = dice.Fraction();  // Squared, so that a few users do most of the work.
  return account * kUsersPerAccount + static_cast<int>(rank * rank * kUsersPerAccount);
}

void ChooseReasons(Job& job, Dice& dice) {
  job.eligible = job.submit;
  job.reason = job.work->reason;
  const double draw = dice.Fraction();
  if (job.reason != Reason::kPriority) return;
  if (draw < 0.2) {
    job.deferral = draw < 0.12   ? Reason::kDependency
                   : draw < 0.16 ? Reason::kHeld
                                 : Reason::kBeginTime;
    job.eligible += Scaled(job.start - job.submit, 0.8);
  } else if (draw < 0.32) {
    job.reason = draw < 0.28 ? Reason::kUserLimit : Reason::kAccountLimit;
  }
}

void ChooseEnding(Job& job, Dice& dice) {
  const Work& work = *job.work;
  const Seconds run = job.end - job.start;
  job.limit = std::min(work.queue->time_limit, RoundUp(Scaled(run, dice.Between(1.1, 3)), kHour));
  const double draw = dice.Fraction();
  if (work.never_starts) {
    job.outcome = Outcome::kCancelled;
    job.end = job.start;
  } else if (work.overruns) {
    job.limit = kHour;
  } else if (work.crashes) {
    job.outcome = Outcome::kFailed;
    job.end = job.start + 3;
  } else if (work.het_offset >= 0) {
    return;
  } else if (draw < 0.08) {
    job.outcome = draw < 0.04   ? Outcome::kFailed
                  : draw < 0.06 ? Outcome::kCancelled
                                : Outcome::kOutOfMemory;
    job.end = job.start + 1 + Scaled(run, dice.Between(0, 0.8));
  } else if (draw < 0.11 && !work.queue->soft_limits && work.array_turns == 0) {
    job.outcome = Outcome::kTimeout;
    job.limit = run - run % kMinute;
    job.end = job.start + job.limit;
  }
}

// Returns false if the machine would not have taken the job.
bool FitToMachine(Job& job, const Machine& machine) {
  if (machine.restriction == Restriction::kNone || job.work->never_starts) return true;
  const DailyWindow& window = machine.window;
  const Seconds opening = window.Opening(job.start);
  if (machine.restriction == Restriction::kReserved) {
    if (job.submit >= opening) job.reason = Reason::kPriority;
    return window.Holds(job.start) && job.end <= opening + window.end - window.begin;
  }
  if (window.Holds(job.start)) return false;
  if (machine.restriction == Restriction::kFailure && job.end > opening) {
    job.end = opening;
    job.outcome = Outcome::kNodeFailure;
  }
  return true;
}

// The jobs of one lane, by turn.
class Turns {
 public:
  Turns(const Layout& layout, int64_t index)
      : layout_(layout),
        index_(index),
        lane_(layout.lanes[index]),
        work_(*lane_.work),
        // The lanes of one array, or of one heterogeneous job, throw the same dice.
        dice_(layout.dice.For(index - (is_array() ? lane_.position : 0) -
                              std::max(work_.het_offset, 0))),
        phase_(Dice(dice_).Below(work_.turn)) {}

  int64_t FirstAfter(Seconds time) const { return time / work_.turn - 3; }
  int64_t LastSubmittedBy(Seconds time) const {
    return (time + work_.longest_wait) / work_.turn + work_.array_turns + 1;
  }

  std::optional<Job> At(int64_t turn) const {
    const int64_t first_turn = is_array() ? turn - turn % work_.array_turns : turn;
    Dice dice = dice_.For(first_turn).For(0);
    const Seconds first_start = Boundary(first_turn);
    const double busyness = Busyness(first_start);
    if (!dice.Chance(std::lerp(work_.night_demand, 1.05, busyness))) return std::nullopt;

    Job job{.id = Id(index_, turn),
            .work = &work_,
            .user = PickUser(work_, dice),
            .first_machine = lane_.first_machine,
            .machines = lane_.machines,
            .first_gpu = lane_.first_gpu,
            .start = Boundary(turn),
            .end = Boundary(turn + 1) - 1};
    // Work that was submitted by day starts some hours later.
    const double crowding = std::lerp(0.3, 1, Busyness(first_start - work_.longest_wait / 3));
    job.submit = first_start - Scaled(work_.longest_wait, crowding * dice.Between(0.05, 1));
    job.priority = static_cast<int>(1000 * work_.queue->priority + dice.Below(9000));
    job.cpu_efficiency = std::min(1.0, work_.cpu_efficiency * dice.Between(0.7, 1.2));
    ChooseReasons(job, dice);
    if (is_array()) {
      MakeTask(job, turn, first_turn);
      dice = dice.For(job.task);
    }
    ChooseEnding(job, dice);
    if (is_array()) job.limit = 2 * work_.turn;
    if (!FitToMachine(job, layout_.machines[lane_.first_machine])) return std::nullopt;
    return job;
  }

 private:
  bool is_array() const { return work_.array_turns > 0; }

  Seconds Boundary(int64_t turn) const {
    const double jitter = is_array() ? 0 : dice_.For(turn).Between(-0.35, 0.35);
    return turn * work_.turn + phase_ + Scaled(work_.turn, jitter);
  }

  // Ids grow with time and wrap, as a scheduler's do. No two lanes share a remainder.
  int64_t Id(int64_t lane, int64_t turn) const {
    const int64_t lanes = std::ssize(layout_.lanes);
    return 1 + turn * work_.turn / kIdTick % (kLaneIds / lanes) * lanes + lane;
  }

  // Tasks start in order, so that those still waiting are always one range.
  void MakeTask(Job& job, int64_t turn, int64_t first_turn) const {
    const Seconds stagger = work_.turn * lane_.position / lane_.width;
    job.start += stagger;
    job.end += stagger;
    job.task = static_cast<int>(turn - first_turn) * lane_.width + lane_.position;
    job.array_id =
        Id(index_ - lane_.position + lane_.width - 1, first_turn + work_.array_turns - 1);
  }

  const Layout& layout_;
  const int64_t index_;
  const Lane& lane_;
  const Work& work_;
  const Dice dice_;
  const Seconds phase_;
};

}  // namespace

Reason Job::ReasonAt(Seconds now) const {
  if (now < eligible) return deferral;
  const bool next_in_line = start - now < (start - eligible) / 4;
  return reason == Reason::kPriority && next_in_line ? Reason::kResources : reason;
}

double Job::CpuSeconds(Seconds now) const {
  return cpu_efficiency * cpus() * static_cast<double>(std::clamp(now, start, end) - start);
}

int64_t Job::PeakMemoryBytes() const {
  const int64_t percent = outcome == Outcome::kOutOfMemory ? 100 : 10 + id * 37 % 80;
  return (int64_t{work->memory_gib} * machines << 30) / 100 * percent;
}

int64_t Job::MemoryBytes(Seconds now) const {
  const double done = static_cast<double>(now - start) / static_cast<double>(end - start);
  return Scaled(PeakMemoryBytes(), std::min(1.0, 0.4 + 1.2 * done));
}

void ForEachJob(const Layout& layout, Seconds from, Seconds to,
                const std::function<void(const Job&)>& visit) {
  for (int64_t lane = 0; lane < std::ssize(layout.lanes); ++lane) {
    const Turns turns(layout, lane);
    for (int64_t turn = turns.FirstAfter(from); turn <= turns.LastSubmittedBy(to); ++turn) {
      const std::optional<Job> job = turns.At(turn);
      if (job && job->submit <= to && job->end >= from) visit(*job);
    }
  }
}

Job BacklogJob(const Layout& layout, int64_t place, Seconds now) {
  Dice dice = layout.dice.For(-1 - place);
  const Seconds submit = now - (now + dice.Below(kSweep.turn)) % kSweep.turn;
  return {.id = kLaneIds + 1 + place,
          .work = &kSweep,
          .user = static_cast<int>(dice.Below(kUsers)),
          .submit = submit,
          .eligible = submit,
          .start = submit + kSweep.turn,
          .end = submit + kSweep.turn,
          .limit = 4 * kHour,
          .reason = kSweep.reason,
          .outcome = Outcome::kCancelled,
          .priority = static_cast<int>(1 + dice.Below(999))};
}

double Busyness(Seconds time) {
  const double angle = 2 * std::numbers::pi * ((time - 3 * kHour) % kDay) / kDay;
  return (1 - std::cos(angle)) / 2;
}

}  // namespace batchsight::sim
