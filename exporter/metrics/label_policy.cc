#include "exporter/metrics/label_policy.h"

#include "scrapers/text/repair.h"

namespace batchsight {

void LabelPolicy::AppendTo(std::string& key, std::string_view subject,
                           std::string_view value) const {
  if (!value.empty() && !dropped.contains(subject)) {
    if (IsShortPlainText(value, kMaxLabelBytes)) {
      key += value;
    } else {
      key += RepairText(value, kMaxLabelBytes);
    }
  }
  key += '\0';
}

}  // namespace batchsight
