#include "scrapers/slurm/licenses.h"

#include "scrapers/slurm/records.h"
#include "scrapers/text/values.h"

namespace batchsight::slurm {
namespace {

constexpr RecordFormat kLicenseFormat = {"scontrol show licenses", "LicenseName", "Free",
                                         "No licenses configured"};

License ReadLicense(const Record& record, Parsed<License>& /*parsed*/) {
  return {
      .name = std::string(record["LicenseName"]),
      .total = ParseCount(record["Total"]),
      .used = ParseCount(record["Used"]),
      .free = ParseCount(record["Free"]),
      .reserved = ParseCount(record["Reserved"]),
  };
}

}  // namespace

absl::StatusOr<Parsed<License>> ParseLicenses(std::string_view text) {
  return ParseRecords<License>(text, kLicenseFormat, ReadLicense);
}

}  // namespace batchsight::slurm
