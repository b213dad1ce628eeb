#pragma once

#include <initializer_list>
#include <string>
#include <vector>

#include "exporter/http/document.h"
#include "exporter/output/json.h"

// What a page is made of. All text is plain: only the templates write markup.
namespace batchsight::web {

// A stretch of a bar, in shares of its length. `fill` is a class of the style sheet.
struct BarPart {
  std::string_view fill;
  double from = 0;
  double to = 0;
};
using Bar = std::vector<BarPart>;

// Empty, and so not drawn, if the share is unknown.
Bar BarOf(Amount share, std::string_view fill = "fill-used");

struct Cell {
  std::string text;
  std::string link;
  std::string kind;   // Classes of the style sheet.
  std::string aside;  // Smaller, after the text.
  Bar bar;
};

struct Link {
  std::string text;
  std::string link;
  bool is_current = false;
};

struct Heading {
  std::string text;
  std::string kind;  // Also for each cell below it.
  std::string link;
  std::string sorted;  // "ascending" or "descending".
};

// The first cell of a row is its heading.
struct Grid {
  std::vector<Heading> columns;
  std::vector<std::vector<Cell>> rows;
};

struct Card {
  std::string heading;
  bool is_half = false;
  std::vector<std::string> sentences;
  Grid table;
  std::string empty;  // Said in place of a table with no rows.
  std::string note;
  std::vector<Link> links;
  Json drawn = Json::object();  // Members that page.html knows: form, code, charts, maps, legend.
};

struct Tile {
  std::string label;
  Cell value;
};

struct Notice {
  std::string label;  // Such as "Stale."
  std::string text;
  bool is_warning = false;
};

struct Content {
  int status = 200;
  std::string title;
  std::string subtitle;
  Cell badge;
  std::vector<Link> tabs;
  std::vector<Notice> notices;
  std::vector<Tile> tiles;
  std::vector<Card> cards;
  bool shows_runbooks = false;
};

// What surrounds the content.
struct Frame {
  std::string root;  // What every link begins with.
  std::vector<Link> menu;
  bool has_search = false;
  std::string footer;
};

SharedDocument Render(const Frame& frame, const Content& content);

}  // namespace batchsight::web
