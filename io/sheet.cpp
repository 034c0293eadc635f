#include "io/sheet.hpp"

#include <deque>
#include <vector>

#include "base/input_error.hpp"
#include "io/text.hpp"

namespace skewfit::io {
namespace {

// The size of a sheet, fixed by the format.
constexpr std::size_t max_rows = 1'048'576;
constexpr std::size_t max_columns = 16'384;

// Text is either in one <t> element or in styled runs <r>.
void append_rich_text(pugi::xml_node node, std::string& text) {
  for (const pugi::xml_node part : node) {
    const std::string_view name = local_name(part.name());
    if (name == "t") append_unescaped(part.text().get(), text);
    if (name == "r") append_unescaped(find_child(part, "t").text().get(), text);
  }
}

// The workbook's list of texts, which cells refer to by position.
class SharedStrings {
 public:
  void add(pugi::xml_node item) {
    append_rich_text(item, text_);
    bounds_.push_back(text_.size());
  }

  std::string_view operator[](std::size_t i) const {
    if (i >= bounds_.size() - 1) throw_damaged_workbook("a cell refers to text that is not there");
    return std::string_view(text_).substr(bounds_[i], bounds_[i + 1] - bounds_[i]);
  }

 private:
  std::string text_;
  std::vector<std::size_t> bounds_ = {0};
};

// 28 for "AB7"; 0 without letters.
std::size_t parse_column_number(std::string_view reference) {
  std::size_t number = 0;
  for (const char c : reference) {
    if (c < 'A' || c > 'Z' || number > max_columns) break;
    number = 26 * number + (c - 'A' + 1);
  }
  return number;
}

class RowReader {
 public:
  RowReader(const SharedStrings& strings, const CellContext& context, const Limits& limits)
      : strings_(strings), context_(context), limits_(limits) {}

  std::span<const Cell> read(pugi::xml_node row, std::size_t line) {
    cells_.clear();
    inline_texts_.clear();
    std::size_t column = 0;
    std::size_t bytes = 0;
    for (const pugi::xml_node node : row) {
      if (local_name(node.name()) != "c") continue;
      const std::size_t stated = parse_column_number(node.attribute("r").value());
      const std::size_t next = stated > 0 ? stated : column + 1;
      if (next <= column || next > max_columns) throw_damaged_workbook("a cell is out of place");
      column = next;

      Cell cell = read_cell(node);
      bytes += cell.text.size();
      if (cell.text.size() > limits_.cell_bytes || bytes > limits_.row_bytes) {
        throw_input_error("line {} passes the limit of {} bytes for a cell or {} for a row", line,
                          limits_.cell_bytes, limits_.row_bytes);
      }
      cell.text = trim(cell.text);
      if (cell.text.empty()) continue;
      cells_.resize(column);
      cells_.back() = cell;
    }
    return cells_;
  }

 private:
  Cell read_cell(pugi::xml_node node) {
    const std::string_view type = node.attribute("t").as_string("n");
    if (type == "inlineStr") {
      append_rich_text(find_child(node, "is"), inline_texts_.emplace_back());
      return {inline_texts_.back()};
    }
    const pugi::xml_text value = find_child(node, "v").text();
    if (value.empty()) {
      const bool is_uncomputed = type != "str" && !find_child(node, "f").empty();
      return is_uncomputed ? Cell{"=", Cell::Kind::uncomputed} : Cell{};
    }
    if (type == "s") return {strings_[value.as_ullong()]};
    if (type == "b") return {value.as_bool() ? "TRUE" : "FALSE"};
    if (type != "n") {
      append_unescaped(value.get(), inline_texts_.emplace_back());
      return {inline_texts_.back()};
    }
    const std::size_t style = node.attribute("s").as_uint();
    const bool is_date = style < context_.is_date_style.size() && context_.is_date_style[style];
    return {value.get(), is_date ? context_.date_kind : Cell::Kind::number};
  }

  const SharedStrings& strings_;
  const CellContext& context_;
  const Limits& limits_;
  std::vector<Cell> cells_;
  std::deque<std::string> inline_texts_;
};

}  // namespace

void read_sheet(const XmlArchive& archive, const std::string& sheet_part,
                const CellContext& context, const Limits& limits,
                const std::function<void(const Row&)>& handler) {
  SharedStrings strings;
  if (!context.strings_part.empty()) {
    archive.for_each(context.strings_part, "sst", "si",
                     [&](pugi::xml_node item) { strings.add(item); });
  }
  RowReader reader(strings, context, limits);
  std::size_t line = 0;
  archive.for_each(sheet_part, "sheetData", "row", [&](pugi::xml_node row) {
    const std::size_t next = row.attribute("r").as_ullong(line + 1);
    if (next <= line || next > max_rows) throw_damaged_workbook("a row is out of place");
    while (++line < next) handler({line, {}});
    handler({line, reader.read(row, line)});
  });
}

}  // namespace skewfit::io
