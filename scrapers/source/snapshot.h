#pragma once

#include <any>
#include <memory>
#include <utility>
#include <vector>

#include "scrapers/source/source.h"

namespace batchsight {

// The current reading of each source that has one. Immutable readings make copies cheap.
class Snapshot {
 public:
  void Add(std::shared_ptr<const Reading> reading) { readings_.push_back(std::move(reading)); }

  // Null when no source has such records, which is not the same as an empty list.
  template <typename Record>
  const std::vector<Record>* Find() const {
    const Reading* reading = ReadingOf<Record>();
    return reading ? std::any_cast<std::vector<Record>>(&reading->records) : nullptr;
  }

  // For records that several sources give.
  template <typename Record>
  std::vector<const std::vector<Record>*> FindAll() const {
    std::vector<const std::vector<Record>*> lists;
    for (const auto& reading : readings_) {
      if (const auto* list = std::any_cast<std::vector<Record>>(&reading->records))
        lists.push_back(list);
    }
    return lists;
  }

  template <typename Record>
  const Reading* ReadingOf() const {
    for (const auto& reading : readings_) {
      if (reading->records.type() == typeid(std::vector<Record>)) return reading.get();
    }
    return nullptr;
  }

 private:
  std::vector<std::shared_ptr<const Reading>> readings_;
};

}  // namespace batchsight
