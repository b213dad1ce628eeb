#include "exporter/metrics/section.h"
#include "scrapers/model/license.h"

namespace batchsight {
namespace {

const Table<License> kLicenses({{"license", Text(&License::name)}},
                               {
                                   {.name = "hpc_license_tokens",
                                    .help = "Total number of licences.",
                                    .value = Field<&License::total>},
                                   {.name = "hpc_license_tokens_used",
                                    .help = "Licences that jobs hold.",
                                    .value = Field<&License::used>},
                                   {.name = "hpc_license_tokens_free",
                                    .help = "Licences that a job could have now.",
                                    .value = Field<&License::free>},
                                   {.name = "hpc_license_tokens_reserved",
                                    .help = "Licences in reservations.",
                                    .value = Field<&License::reserved>},
                               });

void WriteLicenseSection(const View& view, Page& page) {
  if (const auto* licenses = view.snapshot.licenses.get()) page.Write(kLicenses, *licenses);
}

}  // namespace

Section LicenseSection() { return {"Licences", "", {&kLicenses}, WriteLicenseSection}; }

}  // namespace batchsight
