batchsight_library(gpu energy host io model source text
  absl::statusor dl fmt::fmt pugixml::pugixml simdjson::simdjson Threads::Threads)
