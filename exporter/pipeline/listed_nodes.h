#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "exporter/pipeline/first_poll.h"
#include "scrapers/model/finished_job.h"
#include "scrapers/model/node_names.h"

namespace batchsight {

// The names in the latest listing of nodes, by which other records' nodes are respelt. Thread-safe.
class ListedNodes {
 public:
  // One of the two ends each poll of the nodes.
  void Note(const std::vector<Node>& nodes);
  void NoteFailure() { first_poll_.NoteEnded(); }
  void AwaitFirstPoll(double seconds) const { first_poll_.Await(seconds); }

  // For jobs, finished jobs and reservations. Does nothing before the first listing.
  template <typename Records>
  void Respell(Records&& records) const {
    const std::shared_ptr<const NodeNames> names = Latest();
    if (names == nullptr) return;
    for (auto& record : records) names->Respell(record.nodes);
  }

  bool has_listing() const { return Latest() != nullptr; }
  void RespellName(std::string& name) const;
  // Whether the job held every CPU of its nodes. False if one of them is not listed.
  bool HeldWhole(const FinishedJob& job) const;

 private:
  std::shared_ptr<const NodeNames> Latest() const;

  FirstPoll first_poll_;
  mutable std::mutex mutex_;
  std::shared_ptr<const NodeNames> names_;         // Guarded by `mutex_`.
  absl::flat_hash_map<std::string, Amount> cpus_;  // Likewise.
};

}  // namespace batchsight
