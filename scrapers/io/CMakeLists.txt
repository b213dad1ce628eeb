batchsight_library(io text absl::flat_hash_map absl::cleanup spdlog::spdlog yaml-cpp Threads::Threads)
