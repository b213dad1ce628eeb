#include "exporter/energy/node_meters.h"

#include <algorithm>
#include <iterator>

#include "exporter/ledger/amounts_text.h"
#include "fmt/format.h"
#include "re2/re2.h"
#include "scrapers/text/strings.h"

namespace batchsight {
namespace {

// A node's reading can be this much older than the query. More is a difference between clocks.
constexpr double kLongestDelay = 120;
// After this long without its counters, a node goes by the scheduler's power.
constexpr double kLongestSilence = 900;
// One reading of power says nothing about a longer time.
constexpr double kLongestIntegration = 1200;
constexpr double kMostWattsANode = 30'000;
constexpr double kMostWattsACard = 3000;
constexpr double kForgottenAfter = 30 * 86400;
// Idle power follows what an idle node draws with about this delay.
constexpr double kSecondsToLearn = 600;

using Cards = std::vector<std::pair<ShortText, double>>;

// In a long gap, a node role that has restarted can pass its old counts.
bool HasRestarted(const MeterEvidence& before, const MeterEvidence& after, double span) {
  if (!before.joules || !before.seconds || !after.joules || !after.seconds) return false;
  return after.joules < before.joules || after.seconds < before.seconds ||
         (after.seconds <= span && *after.seconds - *before.seconds < span - kLongestDelay / 2);
}

// What a meter has added in `span` seconds. Nothing if that is unknown or impossible.
MeterEvidence Rise(const MeterEvidence& before, const MeterEvidence& after, double span) {
  if (!before.joules || !before.seconds || !after.joules || !after.seconds) return {};
  MeterEvidence rise{*after.joules - *before.joules, *after.seconds - *before.seconds};
  if (HasRestarted(before, after, span)) rise = after;
  const bool is_possible = rise.seconds > 0 && rise.seconds <= 1.1 * span + kLongestDelay &&
                           rise.joules <= kMostWattsANode * *rise.seconds;
  return is_possible ? rise : MeterEvidence();
}

// `uptime` is that of a node role that has restarted. dcgm-exporter's counters run on regardless.
Cards Rise(const Cards& before, const Cards& after, double span, Amount uptime) {
  Cards rises;
  for (const auto& [card, joules] : after) {
    const auto earlier = std::ranges::find(before, card, &Cards::value_type::first);
    if (earlier == before.end()) continue;
    const bool is_reset = joules < earlier->second || joules / kMostWattsACard <= uptime;
    const double rise = is_reset ? joules : joules - earlier->second;
    if (rise <= kMostWattsACard * (span + kLongestDelay)) rises.emplace_back(card, rise);
  }
  return rises;
}

// Whether the cards have long drawn more than a meter that should include them. Slurm's figure,
// for one, may be RAPL's. `seconds_over` stays at its limit from then on.
bool ShowsNoCards(const NodeEnergy& energy, double& seconds_over) {
  constexpr double kBeyondDoubt = 180;
  if (seconds_over >= kBeyondDoubt) return true;
  const double span = energy.to - energy.from;
  const double card_watts = (energy.Total() - energy.host_joules) / span;
  const bool is_over = card_watts > 1.2 * energy.host_joules / energy.seconds;
  seconds_over = is_over ? seconds_over + std::min(span, kBeyondDoubt / 3) : 0;
  return seconds_over >= kBeyondDoubt;
}

// The cards are read at other moments than the node, and so can seem to have used more than it.
void TakeCardsOutOfHost(NodeEnergy& energy) {
  const double cards = energy.Total() - energy.host_joules;
  if (cards > energy.host_joules) {
    for (auto& [card, joules] : energy.card_joules) joules *= energy.host_joules / cards;
  }
  energy.host_joules = std::max(0.0, energy.host_joules - cards);
}

}  // namespace

double NodeEnergy::Total() const {
  double total = host_joules;
  for (const auto& [card, joules] : card_joules) total += joules;
  return total;
}

std::optional<NodeEnergy> NodeMeters::Read(const ShortText& node, const EnergyEvidence& evidence,
                                           double time, Amount watts,
                                           const EnergyOptions& options) {
  Cursor& cursor = cursors_[node];
  if (time <= cursor.queried_at) return std::nullopt;
  const double to = std::clamp(evidence.read_at.value_or(time), time - kLongestDelay, time);
  NodeEnergy energy{.from = std::min(cursor.until, to - 1e-3), .to = to};
  const double span = to - energy.from;

  Amount uptime;
  for (size_t i = 0; i < kHostMeters; ++i) {
    if (HasRestarted(cursor.meters.at(i), evidence.meters.at(i), span))
      uptime = std::max(uptime, evidence.meters.at(i).seconds);
    const MeterEvidence rise = Rise(cursor.meters.at(i), evidence.meters.at(i), span);
    // A better meter yields to one that has covered far more of the time.
    if (!(rise.seconds > 2 * energy.seconds)) continue;
    energy.meter = static_cast<Meter>(i);
    energy.seconds = *rise.seconds;
    energy.host_joules = *rise.joules;
  }
  energy.card_joules = Rise(cursor.card_joules, evidence.card_joules, span, uptime);
  const auto has_worked = [](const MeterEvidence& meter) { return meter.seconds > 0; };
  const bool has_meter = std::ranges::any_of(evidence.meters, has_worked);
  // The meter's counter will cover this time too, when it is back.
  if (!has_meter && span <= kLongestSilence && std::ranges::any_of(cursor.meters, has_worked) &&
      !evidence.read_at) {
    return std::nullopt;
  }
  // Only the cards have been read anew.
  if (has_meter && energy.seconds == 0 && to <= cursor.until) return std::nullopt;
  cursor.queried_at = time;
  cursor.until = to;
  cursor.meters = evidence.meters;
  cursor.card_joules = evidence.card_joules;
  // A meter that missed a reading makes up for it, but a lesser one has stood in by then.
  if (cursor.last_meter > energy.meter && energy.seconds > span) {
    energy.host_joules *= span / energy.seconds;
    energy.seconds = span;
  }

  if (!has_meter && watts <= kMostWattsANode && watts > 0 && span <= kLongestIntegration) {
    energy.meter = Meter::kScheduler;
    energy.seconds = span;
    energy.host_joules = *watts * span;
  }
  if (energy.meter == Meter::kGpu) {
    energy.seconds = span;
  } else if (energy.meter != Meter::kRapl &&
             std::ranges::count(options.without_gpus, energy.meter) == 0 &&
             !ShowsNoCards(energy, cursor.seconds_over)) {
    TakeCardsOutOfHost(energy);
  }
  cursor.last_meter = energy.Total() > 0 ? std::optional(energy.meter) : std::nullopt;
  return energy.Total() > 0 ? std::optional(std::move(energy)) : std::nullopt;
}

std::optional<NodeEnergy> NodeMeters::Integrate(const ShortText& node, double watts, double now) {
  Cursor& cursor = cursors_[node];
  if (now - cursor.queried_at <= kLongestSilence || now <= cursor.until) return std::nullopt;
  // Counters that come back would repeat this energy.
  cursor.meters = {};
  cursor.card_joules.clear();
  const double from = std::exchange(cursor.until, now);
  if (now - from > kLongestIntegration || watts > kMostWattsANode) return std::nullopt;
  return NodeEnergy{Meter::kScheduler, from, now, now - from, watts * (now - from)};
}

double NodeMeters::IdleJoules(const ShortText& node, const NodeEnergy& energy, bool is_idle,
                              const EnergyOptions& options) {
  const std::string_view name = node;
  for (const IdlePower& given : options.idle) {
    if (RE2::FullMatch(re2::StringPiece(name.data(), name.size()), *given.nodes))
      return std::min(energy.host_joules, given.watts * energy.seconds);
  }
  if (energy.host_joules == 0) return 0;
  const double watts = energy.host_joules / energy.seconds;
  Amount& idle = cursors_[node].idle_watts.at(static_cast<size_t>(energy.meter));
  if (!idle || watts < *idle) {
    idle = watts;
  } else if (is_idle) {
    *idle += (watts - *idle) * std::min(1.0, energy.seconds / kSecondsToLearn);
  }
  return std::min(energy.host_joules, *idle * energy.seconds);
}

void NodeMeters::Maintain(double now) {
  absl::erase_if(cursors_, [&](auto& entry) {
    Cursor& cursor = entry.second;
    if (std::max(cursor.until, cursor.queried_at) > now + kLongestDelay)
      cursor = {.idle_watts = cursor.idle_watts};
    return cursor.until > 0 && cursor.until < now - kForgottenAfter;
  });
}

// A line for each node: its name, its figures, and then each card with its counter, between tabs.
std::string NodeMeters::Encode() const {
  std::string text;
  std::vector<Amount> figures;
  for (const auto& [node, cursor] : cursors_) {
    figures = {cursor.queried_at, cursor.until, cursor.seconds_over};
    figures.insert(figures.end(), cursor.idle_watts.begin(), cursor.idle_watts.end());
    for (const MeterEvidence& meter : cursor.meters)
      figures.insert(figures.end(), {meter.joules, meter.seconds});
    fmt::format_to(std::back_inserter(text), "{}\t{}", node, AmountsText(figures));
    for (const auto& [card, joules] : cursor.card_joules)
      fmt::format_to(std::back_inserter(text), "\t{}\t{}", card, joules);
    text += '\n';
  }
  return text;
}

void NodeMeters::Decode(std::string_view text) {
  while (!text.empty()) {
    std::string_view line = TakeUntil(text, '\n');
    Cursor& cursor = cursors_[ShortText(TakeUntil(line, '\t'))] = {};
    const std::vector<Amount> figures =
        ParseAmounts(TakeUntil(line, '\t'), 3 + kMeterNames.size() + 2 * kHostMeters);
    auto next = figures.begin();
    cursor.queried_at = next++->value_or(0);
    cursor.until = next++->value_or(0);
    cursor.seconds_over = next++->value_or(0);
    for (Amount& watts : cursor.idle_watts) watts = *next++;
    for (MeterEvidence& meter : cursor.meters) {
      meter.joules = *next++;
      meter.seconds = *next++;
    }
    while (!line.empty()) {
      const std::string_view card = TakeUntil(line, '\t');
      if (const Amount joules = ParseAmounts(TakeUntil(line, '\t'), 1).front())
        cursor.card_joules.emplace_back(card, *joules);
    }
  }
}

}  // namespace batchsight
