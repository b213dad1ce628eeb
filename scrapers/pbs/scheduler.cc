#include "scrapers/pbs/scheduler.h"

#include "scrapers/pbs/accounting.h"
#include "scrapers/pbs/installation.h"

namespace batchsight::pbs {
namespace {

class Pbs final : public Scheduler {
 public:
  Pbs(const SchedulerIo& io, Dialect dialect) : io_(io), dialect_(dialect) {}

  std::vector<Source> Sources() override { return {}; }

  absl::StatusOr<std::string> ClusterName() override {
    const std::optional<Installation> installation = FindInstallation(io_.site, dialect_);
    if (installation && !installation->server.empty()) return installation->server;
    return dialect_ == Dialect::kTorque ? "torque" : "pbs";
  }

  Accounting FindAccounting() override {
    const std::optional<Installation> installation = FindInstallation(io_.site, dialect_);
    return AccountingFiles{
        .path = installation ? installation->home + "/server_priv/accounting" : "",
        .holds_records = IsDayFile,
        .parse = [dialect = dialect_, zone = io_.clock.Zone()](std::string_view lines) {
          return ParseAccounting(lines, dialect, zone);
        }};
  }

  std::vector<Finding> Check() override { return {}; }

 private:
  SchedulerIo io_;
  Dialect dialect_;
};

template <Dialect kDialect>
SchedulerKind KindOf(std::string_view name, std::string_view looked_for) {
  return {.name = name,
          .looked_for = looked_for,
          .is_configured = [](Site& site) { return FindInstallation(site, kDialect).has_value(); },
          .create = [](const SchedulerIo& io) -> std::unique_ptr<Scheduler> {
            return std::make_unique<Pbs>(io, kDialect);
          }};
}

}  // namespace

SchedulerKind TorqueKind() {
  return KindOf<Dialect::kTorque>("torque",
                                  "the file server_name in $PBS_SERVER_HOME, $TORQUE_HOME, "
                                  "/var/spool/torque or /var/lib/torque");
}

SchedulerKind PbsKind() {
  return KindOf<Dialect::kPbs>(
      "pbs", "the file that $PBS_CONF_FILE names or, if that is not set, /etc/pbs.conf");
}

}  // namespace batchsight::pbs
