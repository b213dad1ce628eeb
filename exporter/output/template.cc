#include "exporter/output/template.h"

#include <kainjow/mustache.hpp>

#include "exporter/output/terminal_text.h"

namespace batchsight {
namespace {

kainjow::mustache::data TemplateData(const Json& json, Markup markup) {
  using Data = kainjow::mustache::data;
  if (json.is_array()) {
    Data list(Data::type::list);
    for (const Json& item : json) list.push_back(TemplateData(item, markup));
    return list;
  }
  if (json.is_object()) {
    Data object;
    for (const auto& member : json.items())
      object.set(member.key(), TemplateData(member.value(), markup));
    return object;
  }
  if (json.is_number()) return json.dump();
  if (!json.is_string()) return json == true;
  const std::string line = Printable(json.get_ref<const std::string&>());
  if (line.empty()) return false;
  return markup == Markup::kHtml ? kainjow::mustache::html_escape(line) : line;
}

}  // namespace

absl::StatusOr<std::string> FillTemplate(const std::string& text, const Json& values,
                                         Markup markup) {
  kainjow::mustache::mustache parsed(text);
  parsed.set_custom_escape([](const std::string& escaped) { return escaped; });
  std::string filled = parsed.render(TemplateData(values, markup));
  if (!parsed.is_valid()) return absl::InvalidArgumentError(parsed.error_message());
  return filled;
}

}  // namespace batchsight
