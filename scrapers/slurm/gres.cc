#include "scrapers/slurm/gres.h"

#include <algorithm>

#include "scrapers/slurm/fields.h"
#include "scrapers/text/strings.h"
#include "scrapers/text/values.h"

namespace batchsight::slurm {
namespace {

// Commas inside parentheses separate nothing.
std::string_view TakeEntry(std::string_view& text) {
  size_t end = 0;
  for (bool inside = false; end < text.size() && (inside || text[end] != ','); ++end) {
    if (text[end] == '(' || text[end] == ')') inside = text[end] == '(';
  }
  const std::string_view entry = text.substr(0, end);
  text.remove_prefix(std::min(end + 1, text.size()));
  return entry;
}

// "4" or "4K". A type such as "1g.10gb" or "40gb" is no count.
Amount ParseGresCount(std::string_view text) {
  std::string_view digits = text;
  if (!text.empty() && Contains("KMGTPkmgtp", text.substr(text.size() - 1)))
    digits.remove_suffix(1);
  return ParseDigits(digits) ? ParseBytes(text, 1) : std::nullopt;
}

Gres ParseEntry(std::string_view entry) {
  Gres gres;
  if (const size_t open = entry.rfind('('); open != std::string_view::npos && entry.back() == ')') {
    gres.detail = entry.substr(open + 1, entry.size() - open - 2);
    entry = entry.substr(0, open);
  }
  // The spelling changed in 23.11.
  if (!TakePrefix(entry, "gres:")) TakePrefix(entry, "gres/");
  if (const size_t last = entry.find_last_of(":="); last != std::string_view::npos) {
    if (const Amount count = ParseGresCount(entry.substr(last + 1))) {
      gres.count = *count;
      entry = entry.substr(0, last);
    }
  }
  gres.name = TakeUntil(entry, ':');
  gres.type = TextOrEmpty(TakeUntil(entry, ':'));
  if (gres.type == "no_consume") gres.type = {};
  return gres;
}

Amount GpusIn(std::string_view text) {
  return Contains(text, "gpu") ? CountGres(ParseGres(text), "gpu") : std::nullopt;
}

Amount RequestedGpus(const GresRequest& request) {
  if (const Amount gpus = GpusIn(request.per_job)) return gpus;
  if (const Amount gpus = GpusIn(request.per_node)) return Times(request.nodes, *gpus);
  if (const Amount gpus = GpusIn(request.per_task)) return Times(request.tasks, *gpus);
  return 0;
}

}  // namespace

std::vector<Gres> ParseGres(std::string_view text) {
  std::vector<Gres> list;
  for (text = TextOrEmpty(text); !text.empty();) {
    if (const Gres gres = ParseEntry(TakeEntry(text)); !gres.name.empty()) list.push_back(gres);
  }
  return list;
}

Amount CountGres(const std::vector<Gres>& list, std::string_view name) {
  Amount total;
  for (const Gres& gres : list) {
    if (gres.name == name) total = total.value_or(0) + gres.count;
  }
  return total;
}

Amount TresValue(std::string_view tres, std::string_view key, double unit) {
  while (!tres.empty()) {
    std::string_view entry = TakeUntil(tres, ',');
    if (EqualsIgnoreCase(TakeUntil(entry, '='), key)) return ParseBytes(entry, unit);
  }
  return std::nullopt;
}

Amount JobGpus(std::string_view tres, const GresRequest& request) {
  if (const Amount all_types = TresValue(tres, "gres/gpu")) return all_types;
  // A site may track only some types, so their sum is a lower bound. Unknown compares lowest.
  return std::max(GpusIn(tres), RequestedGpus(request));
}

}  // namespace batchsight::slurm
