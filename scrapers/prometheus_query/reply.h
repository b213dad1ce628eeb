#pragma once

#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "scrapers/io/http.h"

namespace batchsight::prometheus_query {

// One element of an instant vector, with the labels that our queries keep.
struct Sample {
  std::string_view node;
  std::string_view job_id;
  std::string_view gpu;
  std::string_view mig;
  std::string_view meter;
  std::string_view figure;
  double value = 0;
};

// Visits each sample of a reply from /api/v1/query that has a node and a number that is not
// negative. Returns the server's first warning, or else nothing. It may have visited some samples
// before it fails.
absl::StatusOr<std::string> ParseReply(HttpReply reply,
                                       absl::FunctionRef<void(const Sample&)> visit);

}  // namespace batchsight::prometheus_query
