#include "exporter/digest/sending.h"

#include <algorithm>

#include "scrapers/text/status_macros.h"

namespace batchsight::digest {
namespace {

using State = LogEntry::State;

constexpr double kLongestOwed = 28 * kDay;

absl::Status NoteState(DeliveryLog& log, LogEntry entry, State state, double now) {
  entry.state = state;
  return log.Note({&entry, 1}, now);
}

bool IsAmong(const Names& only, const std::string& user) {
  return only.empty() || only.contains(user);
}

}  // namespace

absl::StatusOr<std::vector<Outgoing>> CloseStaleEntries(DeliveryLog& log, double now) {
  std::vector<Outgoing> closed;
  for (const LogEntry& entry : log.InState(State::kSending)) {
    RETURN_IF_ERROR(NoteState(log, entry, State::kUnsure, now));
    closed.push_back(
        {entry,
         {},
         "unsure",
         "an earlier run ended while it sent this; it may have arrived, and is not sent again"});
  }
  for (const LogEntry& entry : log.InState(State::kOwed)) {
    const bool has_had = log.HasHad(entry.user, entry.period);
    if (!has_had && now - entry.owed_since <= kLongestOwed) continue;
    RETURN_IF_ERROR(NoteState(log, entry, State::kDropped, now));
    if (!has_had)
      closed.push_back({entry, {}, "given up", "it could not be delivered in four weeks"});
  }
  return closed;
}

std::vector<DigestRequest> OwedRequests(const DeliveryLog& log, const DigestRequest& current) {
  std::vector<DigestRequest> requests;
  for (const LogEntry& entry : log.InState(State::kOwed)) {
    if (!IsAmong(current.only, entry.user)) continue;
    auto request = std::ranges::find_if(requests, [&](const DigestRequest& each) {
      return each.period == entry.period && each.match == entry.match;
    });
    // They passed the threshold that held then.
    if (request == requests.end())
      request = requests.insert(request, {entry.period, entry.match, current.by, {}, true});
    request->only.insert(entry.user);
  }
  std::stable_sort(requests.begin(), requests.end(),
                   [](const auto& a, const auto& b) { return a.period.from < b.period.from; });
  return requests;
}

absl::Status DropNeedless(DeliveryLog& log, const DigestRequest& request,
                          const std::vector<Digest>& digests, double now) {
  for (const std::string& user : request.only) {
    if (std::ranges::count(digests, user, &Digest::user) == 0)
      RETURN_IF_ERROR(NoteState(log, {user, request.period, request.match}, State::kDropped, now));
  }
  return absl::OkStatus();
}

absl::Status SendAll(std::vector<Outgoing>& messages, DeliveryLog& log, const SendMessage& send,
                     double now) {
  using Result = mail::Delivery::Result;
  // All are noted first, so that a crash in the middle loses none.
  std::vector<LogEntry> owed;
  for (const Outgoing& each : messages) {
    if (!each.message.to.empty() && !log.HasHad(each.entry.user, each.entry.period))
      owed.push_back(each.entry);
  }
  RETURN_IF_ERROR(log.Note(owed, now));

  mail::Delivery delivery;
  for (Outgoing& each : messages) {
    if (log.HasHad(each.entry.user, each.entry.period)) {
      each.status = "sent before";
      continue;
    }
    if (each.message.to.empty()) continue;
    // Each further try would only wait for the same time-out, or lock the login.
    if (delivery.result != Result::kUnavailable) {
      RETURN_IF_ERROR(NoteState(log, each.entry, State::kSending, now));
      delivery = send(each.message);
    }
    const State state = delivery.result == Result::kAccepted ? State::kSent
                        : delivery.result == Result::kUnsure ? State::kUnsure
                                                             : State::kOwed;
    each.status = state == State::kSent ? "sent" : state == State::kUnsure ? "unsure" : "failed";
    each.output = delivery.output;
    if (state == State::kUnsure)
      each.problem = delivery.problem + "; it may have arrived, and is not sent again";
    if (state == State::kOwed) each.problem = delivery.problem + "; the next run tries again";
    RETURN_IF_ERROR(NoteState(log, each.entry, state, now));
  }
  return absl::OkStatus();
}

}  // namespace batchsight::digest
