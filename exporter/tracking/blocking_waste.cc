#include "exporter/tracking/blocking_waste.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "scrapers/text/strings.h"

namespace batchsight {
namespace {

// Each size costs a few passes over the nodes that have room. The oldest fill that room first.
constexpr size_t kMostSizes = 200;
constexpr double kRoundingSlack = 1e-6;

struct Slots {
  double cpus = 0;
  double gpus = 0;
};

// How many times `piece` fits in `room`.
double Fits(Slots room, Slots piece) {
  double times = room.cpus / piece.cpus;
  if (piece.gpus > 0) times = std::min(times, room.gpus / piece.gpus);
  return std::floor(times + kRoundingSlack);
}

// One node.
struct Room {
  Slots Left() const {
    return {free.cpus + unused.cpus - taken.cpus, free.gpus + unused.gpus - taken.gpus};
  }
  Slots LeftFree() const {
    return {std::max(0.0, free.cpus - taken.cpus), std::max(0.0, free.gpus - taken.gpus)};
  }

  std::string_view name;
  uint32_t queues = 0;
  Slots free;
  Slots unused;
  Slots taken;
  double placed = 0;  // Pieces of the present size.
  // Jobs that need some of its unused CPUs or GPUs.
  double waiting_jobs = 0;
};

// Waiting jobs of one queue and size.
struct Demand {
  std::string_view queue;  // Or several, between commas.
  Slots size;
  double nodes = 1;
  double jobs = 0;
  double submit_time = HUGE_VAL;
};

bool WaitsForRoom(const Job& job) {
  // Slurm also says this of a job whose nodes are merely full, where partitions overlap.
  constexpr std::string_view kVagueReason = "Nodes required for job are DOWN, DRAINED or reserved";
  return job.reason_class == ReasonClass::kResources ||
         job.reason_class == ReasonClass::kPriority ||
         std::string_view(job.reason).starts_with(kVagueReason);
}

std::vector<Demand> DemandsOf(std::span<const Job> jobs, double now) {
  absl::flat_hash_map<std::tuple<std::string_view, double, double, double>, Demand> sizes;
  for (const Job& job : jobs) {
    const Resources& asked = job.resources;
    if (job.state != JobState::kPending || job.eligible_time > now || !(asked.cpus > 0) ||
        asked.IsUnreadable(Resource::kGpus) || !WaitsForRoom(job)) {
      continue;
    }
    const Demand own{
        job.queues.empty() ? std::string_view(job.owner->queue) : std::string_view(job.queues),
        {*asked.cpus, asked.gpus.value_or(0)},
        asked.nodes.value_or(1)};
    Demand& demand =
        sizes.try_emplace({own.queue, own.size.cpus, own.size.gpus, own.nodes}, own).first->second;
    demand.jobs += static_cast<double>(job.tasks);
    demand.submit_time = std::min(demand.submit_time, job.submit_time.value_or(now));
  }
  std::vector<Demand> demands;
  demands.reserve(sizes.size());
  for (const auto& [key, demand] : sizes) demands.push_back(demand);
  std::ranges::sort(demands, {}, [](const Demand& each) {
    return std::tie(each.submit_time, each.queue, each.size.cpus, each.size.gpus, each.nodes);
  });
  demands.resize(std::min(demands.size(), kMostSizes));
  return demands;
}

// The open nodes of one queue that have any room.
struct QueueRooms {
  std::vector<Room*> rooms;
  double most_cpus = 0;  // Of any of its open nodes.
};

// A Grid Engine job may wait for any queue.
QueueRooms RoomsOf(std::string_view queue, std::vector<Room>& rooms, const NodeReports& nodes) {
  std::vector<bool> has_queue;
  for (const std::vector<std::string>& queues : nodes.queue_sets()) {
    bool has_one = queue.empty();
    for (const std::string_view name : Words(queue, ","))
      has_one |= std::ranges::count(queues, name) > 0;
    has_queue.push_back(has_one);
  }
  QueueRooms found;
  for (Room& room : rooms) {
    if (has_queue[room.queues]) found.rooms.push_back(&room);
  }
  for (const auto& [name, node] : nodes.all()) {
    if (node.is_open && has_queue[node.queues])
      found.most_cpus = std::max(found.most_cpus, node.cpus);
  }
  return found;
}

// A job is `pieces` equal pieces, each on a node of its own.
double JobsThatFit(const std::vector<Room*>& rooms, Slots piece, double pieces, double jobs) {
  while (jobs > 0) {
    double places = 0;
    for (const Room* room : rooms) places += std::min(jobs, Fits(room->Left(), piece));
    if (places >= jobs * pieces) break;
    jobs = std::floor(places / pieces);
  }
  return jobs;
}

void Place(const Demand& demand, const QueueRooms& queue) {
  if (queue.rooms.empty() || queue.most_cpus == 0) return;
  const double pieces =
      std::max({1.0, demand.nodes, std::ceil(demand.size.cpus / queue.most_cpus)});
  const Slots piece{demand.size.cpus / pieces, demand.size.gpus / pieces};
  const double jobs = JobsThatFit(queue.rooms, piece, pieces, demand.jobs);
  double left = jobs * pieces;
  const auto take = [&](Room& room, Slots within) {
    const double count = std::min({left, jobs - room.placed, Fits(within, piece)});
    room.placed += count;
    room.taken.cpus += count * piece.cpus;
    room.taken.gpus += count * piece.gpus;
    left -= count;
  };
  for (Room* room : queue.rooms) {
    const Slots all{room->free.cpus + room->unused.cpus, room->free.gpus + room->unused.gpus};
    if (Fits(all, piece) > Fits(room->free, piece)) room->waiting_jobs += demand.jobs;
    room->placed = 0;
    if (left > 0) take(*room, room->LeftFree());
  }
  for (Room* room : queue.rooms) {
    if (left > 0) take(*room, room->Left());
  }
}

std::vector<Room> RoomsWith(std::span<const UnusedResources> unused, const NodeReports& nodes) {
  absl::flat_hash_map<std::string_view, Slots> by_node;
  for (const UnusedResources& job : unused) {
    for (const std::string& node : job.nodes) {
      Slots& slots = by_node[node];
      slots.cpus += job.cpus / static_cast<double>(job.nodes.size());
      slots.gpus += job.gpus / static_cast<double>(job.nodes.size());
    }
  }
  std::vector<Room> rooms;
  for (const auto& [name, node] : nodes.all()) {
    const auto found = by_node.find(name);
    if (!node.is_open || (found == by_node.end() && node.free_cpus == 0)) continue;
    rooms.push_back({name,
                     node.queues,
                     {node.free_cpus, node.free_gpus},
                     found == by_node.end() ? Slots() : found->second});
  }
  std::ranges::sort(rooms, {}, &Room::name);
  return rooms;
}

// The part of a node's unused CPUs or GPUs that was taken.
double TakenShare(const Room& room, double Slots::*kind) {
  const double beyond_free = room.taken.*kind - room.free.*kind;
  return beyond_free > kRoundingSlack ? std::min(1.0, beyond_free / room.unused.*kind) : 0;
}

}  // namespace

std::vector<BlockingWaste> FindBlockingWaste(std::span<const UnusedResources> unused,
                                             std::span<const Job> jobs, const NodeReports& nodes,
                                             double now) {
  std::vector<BlockingWaste> found(unused.size());
  const std::vector<Demand> demands = unused.empty() ? std::vector<Demand>() : DemandsOf(jobs, now);
  if (demands.empty()) return found;
  std::vector<Room> rooms = RoomsWith(unused, nodes);
  std::map<std::string_view, QueueRooms> queues;
  for (const Demand& demand : demands) {
    const auto [queue, is_new] = queues.try_emplace(demand.queue);
    if (is_new) queue->second = RoomsOf(demand.queue, rooms, nodes);
    Place(demand, queue->second);
  }

  absl::flat_hash_map<std::string_view, const Room*> wanted;
  for (const Room& room : rooms) {
    if (room.waiting_jobs > 0) wanted[room.name] = &room;
  }
  for (size_t i = 0; i < unused.size(); ++i) {
    const auto count = static_cast<double>(unused[i].nodes.size());
    for (const std::string& node : unused[i].nodes) {
      const auto room = wanted.find(node);
      if (room == wanted.end()) continue;
      found[i].cpus += unused[i].cpus / count * TakenShare(*room->second, &Slots::cpus);
      found[i].gpus += unused[i].gpus / count * TakenShare(*room->second, &Slots::gpus);
      found[i].waiting_jobs = std::max(found[i].waiting_jobs, room->second->waiting_jobs);
    }
  }
  return found;
}

}  // namespace batchsight
