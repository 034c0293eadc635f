#include "io/sample.hpp"

#include <map>
#include <utility>

#include "io/number.hpp"

namespace skewfit::io {
namespace {

template <class Measure>
std::size_t find_modal_value(const std::vector<Sample::Entry>& rows, Measure measure) {
  std::map<std::size_t, std::size_t> counts;
  for (const Row& row : rows) ++counts[measure(row)];
  std::pair<std::size_t, std::size_t> best;
  for (const auto& entry : counts) {
    if (entry.second >= best.second) best = entry;
  }
  return best.first;
}

}  // namespace

void Sample::add(const Row& row) {
  if (row.get_first_text().empty()) {
    ++blank_count_;
    return;
  }
  std::vector<Cell>& cells = cells_.emplace_back(row.cells.begin(), row.cells.end());
  Entry entry{{row.line, cells}, std::exchange(blank_count_, 0)};
  for (Cell& cell : cells) {
    cell.text = texts_.emplace_back(cell.text);
    bytes_ += cell.text.size() + 1;
    if (!cell.text.empty()) ++entry.filled_count;
    if (is_number(cell.text)) ++entry.number_count;
  }
  rows_.push_back(entry);
}

std::size_t Sample::get_modal_cell_count() const {
  return find_modal_value(rows_, [](const Row& row) { return row.cells.size(); });
}

std::size_t Sample::get_modal_extent() const {
  return find_modal_value(rows_, [](const Row& row) { return row.get_extent(); });
}

}  // namespace skewfit::io
