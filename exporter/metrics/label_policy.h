#pragma once

#include <cstddef>
#include <functional>
#include <set>
#include <string>
#include <string_view>

namespace batchsight {

inline constexpr size_t kMaxLabelBytes = 200;

// The one place where label values are repaired, cut or dropped.
struct LabelPolicy {
  // OWNER labels and "name". Dropping "user" drops user names from every family.
  std::set<std::string, std::less<>> dropped;

  // Appends the value as it will be shown, then a NUL, which no shown value holds. `subject` is
  // the entry of `dropped` that governs this label, or empty.
  void AppendTo(std::string& key, std::string_view subject, std::string_view value) const;
};

}  // namespace batchsight
