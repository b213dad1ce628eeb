#pragma once

#include <string>

namespace batchsight {

// What the configuration says about reading particular schedulers.
struct SchedulerSettings {
  struct GridEngine {
    // Names of consumables. Empty means the usual ones that the site defines.
    std::string gpu_resource;
    std::string memory_resource;
  } gridengine;

  struct Lsf {
    int job_group_level = 2;  // /a/b/c counts under /a/b; 0 keeps whole paths.
  } lsf;

  struct SlurmRest {
    std::string url;  // http://, https:// or unix:///PATH. Empty means to use the commands.
    std::string token_file;
    std::string user;
    std::string ca_file;
    std::string api_version;  // Empty means to negotiate.
  } slurm_rest;
};

}  // namespace batchsight
