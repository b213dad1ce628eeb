#include "exporter/accounting/accrual_store.h"

#include <algorithm>
#include <cmath>

#include "exporter/ledger/schema.h"

namespace batchsight {

Usage Accrual::UsageIn(double seconds) const {
  Usage more;
  for (size_t i = 0; i < more.size(); ++i) {
    if (hourly[i]) more[i] = *hourly[i] * seconds / kHour;
  }
  return more;
}

void Accrual::Extend(double time) {
  if (status == Status::kGone || time <= last_seen) return;
  if (status == Status::kRunning) {
    AddTo(usage, UsageIn(time - last_seen));
    run_seconds += time - last_seen;
  }
  last_seen = time;
}

void ForEachAccrual(const ReadTransaction& transaction, double time, const VisitAccrual& visit) {
  const double until = AccruedUntil(transaction.database).value_or(0);
  Rows rows = transaction.database.Query("SELECT * FROM running_jobs");
  while (rows.Next()) {
    Accrual accrual{rows.Number(1).value_or(0), rows.Number(2).value_or(0), rows.Integer(3)};
    int column = 4;
    for (size_t i = 0; i <= kCost; ++i) accrual.usage[i] = rows.Number(column++);
    accrual.run_seconds = rows.Number(column++).value_or(0);
    accrual.status = static_cast<Accrual::Status>(rows.NumberIfAny(column++).value_or(0));
    accrual.cpu_seconds = std::max(rows.NumberIfAny(column++), accrual.usage[kCpuUsed]);
    accrual.billing_rate = rows.NumberIfAny(column++);
    for (size_t i = 0; i <= kCost; ++i) {
      if (i != kCpuUsed) accrual.hourly[i] = rows.NumberIfAny(column++);
    }
    for (size_t i = kCpuMeasured; i < kUsageFields; ++i)
      accrual.usage[i] = rows.NumberIfAny(column++);
    // Format 1 has CPU time only of whole runs.
    if (accrual.usage[kCpuUsed] && !accrual.usage[kCpuMeasured])
      accrual.usage[kCpuMeasured] = accrual.usage[kCpuAllocated];
    accrual.Extend(until);
    if (accrual.last_seen >= time) visit(rows.Text(0), accrual);
  }
}

Instant LastAccrual(const ReadTransaction& transaction) {
  Instant last;
  ForEachAccrual(transaction, -HUGE_VAL, [&](std::string_view, const Accrual& accrual) {
    last = std::max(last, Instant(accrual.last_seen));
  });
  return last;
}

Instant AccruedUntil(Database& database) { return RecallNumber(database, "accrued_until"); }

void StoreAccruedUntil(Database& database, double time) {
  Remember(database, "accrued_until", time);
}

void StoreAccrual(Database& database, std::string_view id, const Accrual& accrual) {
  const Usage& usage = accrual.usage;
  const Usage& hourly = accrual.hourly;
  database.Execute(
      "INSERT OR REPLACE INTO running_jobs VALUES "
      "(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      id, accrual.start_time, accrual.last_seen, accrual.owner, usage[kCpuAllocated],
      usage[kCpuUsed], usage[kGpuAllocated], usage[kMemoryAllocated], usage[kNodeAllocated],
      usage[kServiceUnits], usage[kCost], accrual.run_seconds, static_cast<int>(accrual.status),
      accrual.cpu_seconds, accrual.billing_rate, hourly[kCpuAllocated], hourly[kGpuAllocated],
      hourly[kMemoryAllocated], hourly[kNodeAllocated], hourly[kServiceUnits], hourly[kCost],
      usage[kCpuMeasured], usage[kCpuWasted], usage[kGpuMeasured], usage[kGpuWasted],
      usage[kEnergy], usage[kEnergyMetered], usage[kCpuBlocking], usage[kGpuBlocking]);
}

void DeleteAccrual(Database& database, std::string_view id, const Accrual& accrual) {
  database.Execute("DELETE FROM running_jobs WHERE id = ? AND start_time = ?", id,
                   accrual.start_time);
}

}  // namespace batchsight
