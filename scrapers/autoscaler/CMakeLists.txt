batchsight_library(autoscaler model text io simdjson::simdjson)
