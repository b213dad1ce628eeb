#pragma once

#include "scrapers/io/curl_client.h"
#include "scrapers/source/scheduler.h"

namespace batchsight::slurm_rest {

// Slurm: read through slurmrestd if SchedulerIo has an HTTP client, or else through its commands.
SchedulerKind Kind();

// The server for that client. Fails for settings that cannot work.
absl::StatusOr<HttpServer> ServerFor(const SchedulerSettings::SlurmRest& settings);

}  // namespace batchsight::slurm_rest
