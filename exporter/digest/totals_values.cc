#include "exporter/digest/totals_values.h"

#include <algorithm>

#include "exporter/html_report/breakdown.h"
#include "exporter/html_report/figures.h"
#include "exporter/web/wording.h"
#include "fmt/format.h"
#include "fmt/ranges.h"

namespace batchsight::digest {
namespace {

constexpr size_t kRowsInAMessage = 6;

// Days and months are all there, in order. Of owners, those with the most unused come first.
std::vector<NamedTotals> RowsToShow(const Tally& tally, const std::vector<std::string>& by) {
  std::vector<NamedTotals> rows;
  for (const auto& [key, totals] : tally.rows) rows.push_back({NameOfKey(key), totals});
  if (by.size() == 1 && OwnerFieldNamed(by.front()) == nullptr) return rows;
  const auto unused = [](const NamedTotals& row) {
    return JobWaste{row.totals.usage[kCpuWasted], row.totals.usage[kGpuWasted]}.Weight();
  };
  std::stable_sort(rows.begin(), rows.end(),
                   [&](const auto& a, const auto& b) { return unused(a) > unused(b); });
  // The label policy has dropped the only label.
  if (rows.size() == 1 && tally.rows.begin()->first == std::vector<std::string>{""}) return {};
  return FirstAndRest(std::move(rows), kRowsInAMessage);
}

}  // namespace

Json TotalsValues(const Tally& tally, const std::vector<std::string>& by) {
  std::vector<Figure> figures = FiguresFor(tally.totals);
  std::erase_if(figures, [&](const Figure& figure) {
    return !figure.is_in_digest || !figure.value(tally.totals);
  });
  Json values;
  for (const Figure& figure : figures)
    values["figures"].push_back({{"title", figure.title}, {"value", figure.Text(tally.totals)}});
  if (by.empty()) return values;

  std::erase_if(figures, [](const Figure& figure) { return !figure.is_headline; });
  for (const Figure& figure : figures) values["row_titles"].push_back(figure.title);
  for (const NamedTotals& row : RowsToShow(tally, by)) {
    std::vector<std::string> cells;
    std::vector<std::string> phrases;
    for (const Figure& figure : figures) {
      cells.push_back(figure.Text(row.totals));
      phrases.push_back(fmt::format("{} {}", figure.title, cells.back()));
    }
    values["rows"].push_back({{"name", row.name},
                              {"cells", cells},
                              {"summary", fmt::to_string(fmt::join(phrases, "; "))}});
  }
  values["has_rows"] = values.contains("rows");
  values["rows_by"] = web::InWords(fmt::to_string(fmt::join(by, " and ")));
  return values;
}

}  // namespace batchsight::digest
