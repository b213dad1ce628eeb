batchsight_library(console metrics simdjson::simdjson)
