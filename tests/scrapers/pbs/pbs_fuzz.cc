#include <cstddef>
#include <cstdint>
#include <string_view>

#include "scrapers/pbs/accounting.h"
#include "scrapers/pbs/jobs.h"
#include "scrapers/pbs/nodes.h"
#include "scrapers/pbs/notation.h"
#include "scrapers/pbs/server.h"

namespace batchsight::pbs {

// The Torque and OpenPBS files in tests/fixtures/ make a good first corpus.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  for (const Dialect dialect : {Dialect::kTorque, Dialect::kPbs}) {
    ParseJobs(text, dialect).IgnoreError();
    ParseQueues(text, dialect).IgnoreError();
    ParseServer(text, dialect).IgnoreError();
    ParseAccounting(text, dialect, absl::UTCTimeZone());
  }
  ParseTorqueNodes(text).IgnoreError();
  ParsePbsNodes(text).IgnoreError();
  ParseReservations(text).IgnoreError();
  ParsePlacement(text);
  ParseNodeRequest(text);
  return 0;
}

}  // namespace batchsight::pbs
