batchsight_library(gpu source text pugixml::pugixml simdjson::simdjson)
