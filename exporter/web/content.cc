#include "exporter/web/content.h"

#include <openssl/sha.h>

#include <algorithm>
#include <array>
#include <kainjow/mustache.hpp>

#include "absl/strings/escaping.h"
#include "fmt/format.h"
#include "page_templates.h"
#include "scrapers/text/repair.h"
#include "scrapers/text/strings.h"

namespace batchsight::web {
namespace {

using Data = kainjow::mustache::data;

constexpr size_t kMostTextBytes = 1 << 16;

// The library can only copy a value in. Copying a table at each level of a page would take most of
// its time, and hold the allocator's lock against the polls.
void Set(Data& object, const std::string& name, Data value) {
  object.set(name, false);
  const_cast<Data&>(*object.get(name)) = std::move(value);
}

struct Member {
  const char* name;
  mutable Data value;
};

// A name that an object lacks is looked up in the objects around it, so each gets all of its own.
Data ObjectOf(std::initializer_list<Member> members) {
  Data object;
  for (const Member& member : members) Set(object, member.name, std::move(member.value));
  return object;
}

// Empty text counts as false.
Data TextData(std::string_view text) {
  return text.empty() ? Data(false) : Data(RepairText(text, kMostTextBytes));
}

Data ListOf(const auto& items, const auto& convert) {
  Data list(Data::type::list);
  auto& values = const_cast<kainjow::mustache::list&>(list.list_value());
  values.reserve(items.size());
  for (const auto& item : items) values.push_back(convert(item));
  return list;
}

Data JsonData(const Json& json) {
  if (json.is_array()) return ListOf(json, JsonData);
  if (json.is_string()) return TextData(json.get_ref<const std::string&>());
  if (!json.is_object()) return json == true;
  Data object;
  for (const auto& member : json.items()) Set(object, member.key(), JsonData(member.value()));
  return object;
}

Data BarData(const Bar& bar) {
  if (bar.empty()) return false;
  return ObjectOf({{"parts", ListOf(bar, [](const BarPart& part) {
                      const double from = std::clamp(part.from, 0.0, 1.0);
                      const double width = std::clamp(part.to, from, 1.0) - from;
                      return ObjectOf({{"fill", TextData(part.fill)},
                                       {"x", fmt::format("{:.2f}", 100 * from)},
                                       {"width", fmt::format("{:.2f}", 100 * width)}});
                    })}});
}

Data CellData(const Cell& cell) {
  return ObjectOf({{"text", TextData(cell.text)},
                   {"link", TextData(cell.link)},
                   {"aside", TextData(cell.aside)},
                   {"bar", BarData(cell.bar)}});
}

Data LinkData(const Link& link) {
  return ObjectOf({{"text", TextData(link.text)},
                   {"link", TextData(link.link)},
                   {"is_current", link.is_current}});
}

Data GridData(const Grid& grid) {
  if (grid.rows.empty()) return false;
  const auto heading = [](const Heading& column) {
    return ObjectOf({{"text", TextData(column.text)},
                     {"kind", TextData(column.kind)},
                     {"link", TextData(column.link)},
                     {"sorted", TextData(column.sorted)}});
  };
  const auto row = [&](const std::vector<Cell>& cells) {
    size_t place = 0;
    return ObjectOf({{"cells", ListOf(cells, [&](const Cell& cell) {
                        Data data = CellData(cell);
                        Set(data, "tag", place == 0 ? "th" : "td");
                        Set(data, "kind",
                            TextData(Trim(grid.columns.at(place++).kind + " " + cell.kind)));
                        return data;
                      })}});
  };
  return ObjectOf({{"has_head", !grid.columns.front().text.empty()},
                   {"columns", ListOf(grid.columns, heading)},
                   {"rows", ListOf(grid.rows, row)}});
}

Data CardData(const Card& card) {
  Data data = JsonData(card.drawn);
  Set(data, "heading", TextData(card.heading));
  Set(data, "is_half", card.is_half);
  Set(data, "sentences", ListOf(card.sentences, TextData));
  Set(data, "table", GridData(card.table));
  Set(data, "empty", TextData(card.table.rows.empty() ? card.empty : ""));
  Set(data, "has_charts", card.drawn.contains("charts"));
  Set(data, "has_legend", card.drawn.contains("legend"));
  Set(data, "has_foot", !card.note.empty() || !card.links.empty());
  Set(data, "note", TextData(card.note));
  Set(data, "links", ListOf(card.links, LinkData));
  return data;
}

Data TileData(const Tile& tile) {
  Data data = CellData(tile.value);
  Set(data, "label", TextData(tile.label));
  return data;
}

Data NoticeData(const Notice& notice) {
  return ObjectOf({{"label", TextData(notice.label)},
                   {"text", TextData(notice.text)},
                   {"kind", notice.is_warning ? "warning" : "plain"}});
}

Data Partial(std::string_view text) {
  return kainjow::mustache::partial([text] { return std::string(text); });
}

// No script may run, and no style apply but our own sheet.
std::string SecurityPolicy() {
  const std::string_view style = kStyle;
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(style.data()), style.size(), digest.data());
  return fmt::format(
      "default-src 'none'; style-src 'sha256-{}'; img-src data:; form-action 'self'; "
      "base-uri 'none'; frame-ancestors 'self'",
      absl::Base64Escape(std::string(digest.begin(), digest.end())));
}

}  // namespace

Bar BarOf(Amount share, std::string_view fill) { return share ? Bar{{fill, 0, *share}} : Bar(); }

SharedDocument Render(const Frame& frame, const Content& content) {
  static const std::string kPolicy = SecurityPolicy();
  Data data = ObjectOf({{"bar_template", Partial(kBarTemplate)},
                        {"table_template", Partial(kTableTemplate)},
                        {"runbooks_template", Partial(kRunbooksTemplate)},
                        {"shows_runbooks", content.shows_runbooks},
                        {"style_sheet", Partial(kStyle)},
                        {"home", TextData(frame.root)},
                        {"metrics", TextData(frame.root + "metrics")},
                        {"runbooks", TextData(frame.menu.empty() ? "" : frame.root + "runbooks")},
                        {"search", TextData(frame.has_search ? frame.root + "jobs/-" : "")},
                        {"menu", ListOf(frame.menu, LinkData)},
                        {"footer", TextData(frame.footer)},
                        {"title", TextData(content.title)},
                        {"subtitle", TextData(content.subtitle)},
                        {"badge", TextData(content.badge.text)},
                        {"badge_kind", TextData(content.badge.kind)},
                        {"has_tabs", !content.tabs.empty()},
                        {"tabs", ListOf(content.tabs, LinkData)},
                        {"notices", ListOf(content.notices, NoticeData)},
                        {"has_tiles", !content.tiles.empty()},
                        {"tiles", ListOf(content.tiles, TileData)}});
  Set(data, "cards", ListOf(content.cards, CardData));
  Document page = *Compressed("text/html; charset=utf-8",
                              kainjow::mustache::mustache(kPageTemplate).render(data));
  page.status = content.status;
  page.headers = {{"Content-Security-Policy", kPolicy}, {"Referrer-Policy", "same-origin"}};
  return std::make_shared<Document>(std::move(page));
}

}  // namespace batchsight::web
