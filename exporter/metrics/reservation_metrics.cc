#include "absl/container/flat_hash_map.h"
#include "exporter/metrics/section.h"
#include "scrapers/model/node.h"
#include "scrapers/model/reservation.h"

namespace batchsight {
namespace {

struct Use {
  std::string_view reservation;
  Amount cpus_allocated;
};

const Label<Reservation> kName{"reservation", Text(&Reservation::name)};

const Table<Reservation> kReservationInfo(
    {kName,
     {"queue", Text(&Reservation::queue)},
     {"users", Text(&Reservation::users), "user"},
     {"accounts", Text(&Reservation::accounts), "account"}},
    {{.name = "hpc_reservation_info",
      .help = "1 for each reservation, with the users and accounts that it is for.",
      .value = One}});

const Table<Reservation> kReservationFigures(
    {kName}, {
                 {.name = "hpc_reservation_active",
                  .help = "1 while the reservation is active.",
                  .value = Field<&Reservation::active>},
                 {.name = "hpc_reservation_maintenance",
                  .help = "1 if the reservation is for maintenance.",
                  .value = Field<&Reservation::maintenance>},
                 {.name = "hpc_reservation_start_timestamp_seconds",
                  .help = "When the reservation starts.",
                  .value = Field<&Reservation::start_time>},
                 {.name = "hpc_reservation_end_timestamp_seconds",
                  .help = "When the reservation ends.",
                  .value = Field<&Reservation::end_time>},
                 {.name = "hpc_reservation_nodes",
                  .help = "Nodes reserved.",
                  .value = [](const Reservation& r) -> Amount { return r.nodes.size(); }},
                 {.name = "hpc_reservation_cpus",
                  .help = "CPUs reserved.",
                  .value = Field<&Reservation::cpus>},
             });

const Table<Use> kUse({{"reservation", Text(&Use::reservation)}},
                      {{.name = "hpc_reservation_cpus_allocated",
                        .help = "CPUs that any job holds on the nodes of an active reservation.",
                        .combine = Combine::kSum,
                        .value = Field<&Use::cpus_allocated>}});

void WriteReservationSection(const View& view, Page& page) {
  const std::vector<Reservation>* reservations = view.snapshot.reservations.get();
  if (reservations == nullptr || reservations->empty()) return;
  page.Write(kReservationInfo, *reservations);
  page.Write(kReservationFigures, *reservations);

  const std::vector<Node>* nodes = view.snapshot.nodes.get();
  if (nodes == nullptr) return;
  absl::flat_hash_map<std::string_view, Amount> allocated(nodes->size());
  for (const Node& node : *nodes) allocated[node.name] = node.cpus_allocated;
  page.WriteEach(kUse, [&](auto add) {
    for (const Reservation& reservation : *reservations) {
      if (!reservation.active) continue;
      for (const std::string& node : reservation.nodes) add({reservation.name, allocated[node]});
    }
  });
}

}  // namespace

Section ReservationSection() {
  return {"Reservations",
          "",
          {&kReservationInfo, &kReservationFigures, &kUse},
          WriteReservationSection};
}

}  // namespace batchsight
