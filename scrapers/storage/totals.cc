#include "scrapers/storage/totals.h"

#include <algorithm>
#include <array>
#include <utility>

namespace batchsight::storage {
namespace {

constexpr std::array kTrafficCounters = {
    &StorageTraffic::read_bytes, &StorageTraffic::written_bytes, &StorageTraffic::reads,
    &StorageTraffic::writes, &StorageTraffic::metadata_operations};
// An age is in whole seconds, and is not read at the same moment as the clock.
constexpr double kAgeErrorSeconds = 5;

}  // namespace

// What its counters were at the last poll.
std::optional<StorageTraffic> Totals::StartOf(const std::string& id, const Superblock& now,
                                              double time) const {
  if (!time_) return std::nullopt;
  if (const auto found = last_.find(id); found != last_.end()) {
    const Superblock& before = found->second;
    if (!before.traffic) return std::nullopt;
    // The kernel gives a new superblock the id of one that has gone, and root can clear counters.
    const bool goes_on = before.name == now.name && before.age_seconds <= now.age_seconds &&
                         std::ranges::all_of(kTrafficCounters, [&](auto counter) {
                           return *before.traffic.*counter <= *now.traffic.*counter;
                         });
    if (goes_on) return before.traffic;
  }
  // An old mount can be missing from one listing, if others change while that is read.
  if (now.age_seconds > time - *time_ + kAgeErrorSeconds) return std::nullopt;
  return StorageTraffic();
}

void Totals::Add(double time, Superblocks mounted) {
  for (const auto& [id, now] : mounted) {
    if (!now.traffic) continue;
    const bool has_room = totals_.size() < kMostNames || totals_.contains(now.name);
    StorageTraffic& total = totals_[has_room && !now.name.empty() ? now.name : "other"];
    const std::optional<StorageTraffic> start = StartOf(id, now, time);
    if (!start) continue;
    for (const auto counter : kTrafficCounters)
      total.*counter += *now.traffic.*counter - *start.*counter;
  }
  time_ = time;
  last_ = std::move(mounted);
}

void Totals::AppendTo(std::vector<SharedStorage>& records, std::string_view type) const {
  for (const auto& total : totals_) {
    // A total that stands still would pass for a file system that nobody uses.
    const bool is_unreadable = std::ranges::any_of(last_, [&](const auto& entry) {
      return !entry.second.traffic && entry.second.name == total.first;
    });
    if (!is_unreadable) records.push_back({std::string(type), total.first, total.second});
  }
}

}  // namespace batchsight::storage
