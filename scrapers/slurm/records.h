#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "scrapers/model/parsed.h"

// The KEY=VALUE records of `scontrol show`, on one line each or on several.
namespace batchsight::slurm {

struct RecordFormat {
  std::string_view command;    // For messages.
  std::string_view first_key;  // A line that starts with it starts a record.
  std::string_view last_key;   // The last one needed that every release prints.
  std::string_view none;       // How the reply starts when there are no records.
  // Keys whose text can imitate other keys. The first of them takes the rest of the record.
  std::span<const std::string_view> free_text_keys;
};

// Views into the text that was parsed.
class Record {
 public:
  Record(std::string_view text, std::span<const std::string_view> free_text_keys);

  // The value at the key's first occurrence, which may hold blanks; empty if there is none.
  std::string_view operator[](std::string_view key) const;
  bool Has(std::string_view key) const;

 private:
  std::vector<std::pair<std::string_view, std::string_view>> fields_;
};

// Skips a record that is incomplete or repeats a name. Fails for a reply that is cut short or is
// something else altogether.
absl::StatusOr<Parsed<Record>> SplitRecords(std::string_view text, const RecordFormat& format);

// Fills a Model from each record with `read(record, parsed)`, which may add a warning.
template <typename Model, typename Read>
absl::StatusOr<Parsed<Model>> ParseRecords(std::string_view text, const RecordFormat& format,
                                           Read read) {
  absl::StatusOr<Parsed<Record>> split = SplitRecords(text, format);
  if (!split.ok()) return split.status();
  Parsed<Model> parsed{.skipped = split->skipped, .warning = std::move(split->warning)};
  parsed.records.reserve(split->records.size());
  for (const Record& record : split->records) parsed.records.push_back(read(record, parsed));
  return parsed;
}

}  // namespace batchsight::slurm
