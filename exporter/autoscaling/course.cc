#include "exporter/autoscaling/course.h"

#include <utility>

#include "scrapers/autoscaler/conventions.h"

namespace batchsight {
namespace {

using enum NodeEvent;

Instant FailureTime(const Node& node) {
  return autoscaler::SaysStartFailed(node.reason) ? node.reason_time : std::nullopt;
}

// One node, from one listing to the next.
class Step {
 public:
  Step(Course& course, const Node* node, const Moment& moment)
      : course_(course), node_(node), moment_(moment) {}

  // The scheduler says when it starts and stops a node.
  void ByPower() {
    const Instant failure = FailureTime(*node_);
    const bool has_failed = failure && std::exchange(course_.failure_time, failure) != failure;
    if (has_failed) return Fail();
    if (node_->state == NodeState::kDown) return MarkDown();
    if (node_->power == Power::kStarting) {
      if (Is(Phase::kStarting) || node_->state == NodeState::kMaintenance) return;
      Stop();
      Start(true);
    } else if (node_->power != Power::kOn) {
      PowerDown();
    } else if (Responds(node_)) {
      const bool has_returned =
          Is(Phase::kLost) && node_->boot_time && node_->boot_time < course_.since;
      if (Is(Phase::kStopping)) Stop();
      // It was only out of reach, and its end has been counted.
      if (has_returned) return Enter(Phase::kOn);
      BeReady(true);
    }
  }

  // Something else does, and hosts just join, leave and go quiet.
  void ByPresence(const std::function<bool()>& cut_jobs_short) {
    if (Responds(node_)) return BeReady(true);
    const bool is_asleep = node_ != nullptr && node_->power == Power::kOff;
    const bool is_provisioning = node_ != nullptr && node_->power == Power::kStarting;
    if (IsOff()) {
      if (is_provisioning || (node_ != nullptr && !is_asleep && !course_.is_listed)) Start(true);
    } else if (Is(Phase::kStarting)) {
      AwaitStart(is_asleep);
    } else if (is_asleep || Is(Phase::kStopping)) {
      Stop();
    } else if (!is_provisioning) {
      GoQuiet(cut_jobs_short);
    }
  }

  std::vector<SeenEvent> events;

 private:
  bool Is(Phase phase) const { return course_.phase == phase; }
  bool IsOff() const { return Is(Phase::kOff) || Is(Phase::kLost); }
  bool IsQuiet() const { return Is(Phase::kQuiet) || Is(Phase::kStranded); }
  bool IsOn() const { return Is(Phase::kOn) || IsQuiet(); }
  bool HasLasted(double seconds) const { return moment_.now - course_.since >= seconds; }
  std::string Reason(std::string_view otherwise = "") const {
    return node_ != nullptr && !node_->reason.empty() ? node_->reason : std::string(otherwise);
  }

  void Enter(Phase phase) {
    if (std::exchange(course_.phase, phase) != phase) course_.since = moment_.now;
  }
  void Tell(NodeEvent event, std::string reason = "", bool is_timed = false) {
    events.push_back({event, IsQuiet() ? course_.since : moment_.now, is_timed && moment_.is_prompt,
                      std::move(reason)});
  }

  void Start(bool is_timed) {
    Tell(kStartRequested, "", is_timed);
    Enter(Phase::kStarting);
  }

  void BeReady(bool is_timed) {
    if (IsOff()) Start(false);
    if (Is(Phase::kStarting)) Tell(kReady, "", is_timed);
    Enter(Phase::kOn);
  }

  void Stop() {
    if (IsOn()) Tell(kStopRequested);
    if (IsOn() || Is(Phase::kStopping)) Tell(kStopped);
    if (!IsOff()) Enter(Phase::kOff);
  }

  void Fail(std::string_view reason = "") {
    if (!Is(Phase::kStarting)) {
      Stop();
      Start(false);
    }
    Tell(kStartFailed, Reason(reason));
    Enter(Phase::kOff);
  }

  void Lose(std::string_view reason = "") {
    Tell(kLost, Reason(reason));
    Enter(Phase::kLost);
  }

  void MarkDown() {
    if (Is(Phase::kStarting)) {
      Fail();
    } else if (IsOn() && (moment_.is_prompt || node_->power == Power::kOn)) {
      Lose();
    } else if (IsOn() || node_->power == Power::kOff) {
      Stop();
    }
  }

  void PowerDown() {
    const bool has_booted = node_->boot_time >= course_.since;
    const bool was_unwatched = !moment_.is_prompt || moment_.follows_interruption;
    if (Is(Phase::kStarting) && !has_booted && !was_unwatched) return Fail("it never came up");
    if (Is(Phase::kStarting) || (IsOff() && has_booted)) BeReady(false);
    if (node_->power == Power::kOff) return Stop();
    if (!IsOn()) return;
    Tell(kStopRequested, Reason());
    Enter(Phase::kStopping);
  }

  void AwaitStart(bool is_asleep) {
    const bool has_gone = node_ == nullptr || is_asleep;
    if (has_gone && !moment_.is_prompt) {
      // There was time for a whole ordinary life.
      BeReady(false);
      Stop();
    } else if (!moment_.is_settling && (has_gone || HasLasted(moment_.options.start_timeout))) {
      Fail("it never came up");
    }
  }

  void GoQuiet(const std::function<bool()>& cut_jobs_short) {
    if (Is(Phase::kOn)) Enter(Phase::kQuiet);
    if (node_ != nullptr && node_->cpus_allocated > 0) course_.phase = Phase::kStranded;
    if (moment_.is_settling) return;
    const bool is_loss = Is(Phase::kStranded) || cut_jobs_short();
    // A quiet host may be back, and accounting may yet show that a departed one's jobs had ended.
    const bool is_in_doubt = node_ != nullptr || (is_loss && !Is(Phase::kStranded));
    if (is_in_doubt && !HasLasted(moment_.options.quiet_after)) return;
    is_loss ? Lose("it went with jobs on it") : Stop();
  }

  Course& course_;
  const Node* node_;
  const Moment& moment_;
};

}  // namespace

bool Responds(const Node* node) {
  return node != nullptr && node->power == Power::kOn && node->state != NodeState::kDown &&
         node->state != NodeState::kUnknown;
}

Course FirstCourse(const Node& node, double now) {
  Phase phase = Responds(&node) ? Phase::kOn : Phase::kOff;
  if (node.state != NodeState::kDown) {
    if (node.power == Power::kStarting) phase = Phase::kStarting;
    if (node.power == Power::kStopping) phase = Phase::kStopping;
  }
  return {phase, now, true, FailureTime(node)};
}

std::vector<SeenEvent> Advance(Course& course, const Node* node, const Moment& moment,
                               const std::function<bool()>& cut_jobs_short) {
  Step step(course, node, moment);
  // Slurm can be set to hide the nodes that are off.
  if (moment.scheduler_switches_nodes && node != nullptr) {
    step.ByPower();
  } else {
    step.ByPresence(cut_jobs_short);
  }
  if (node != nullptr || !moment.is_settling) course.is_listed = node != nullptr;
  return std::move(step.events);
}

Activity ActivityOf(const Course& course, const Node* node) {
  if (course.phase == Phase::kStarting) return Activity::kBooting;
  if (course.phase == Phase::kStopping) return Activity::kStopping;
  if (course.phase == Phase::kOff || course.phase == Phase::kLost) return Activity::kOff;
  if (!Responds(node) || !node->cpus_allocated) return Activity::kUnavailable;
  return node->cpus_allocated > 0 ? Activity::kBusy : Activity::kUnused;
}

}  // namespace batchsight
