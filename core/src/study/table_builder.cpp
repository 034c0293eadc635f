#include "study/table_builder.hpp"

namespace skewfit {

TableBuilder::Cells& TableBuilder::get_cells(const std::string& column) {
  const auto [entry, is_new] = positions_.try_emplace(column, columns_.size());
  if (is_new) columns_.push_back({column});
  return columns_[entry->second];
}

TableBuilder& TableBuilder::set(const std::string& column, double value) {
  Vector& numbers = get_cells(column).numbers;
  numbers.resize(row_count_, not_a_number);
  numbers.back() = value;
  return *this;
}

TableBuilder& TableBuilder::set(const std::string& column, std::string_view text) {
  std::vector<std::string>& texts = get_cells(column).texts;
  texts.resize(row_count_);
  texts.back() = text;
  return *this;
}

Table TableBuilder::build_table() const {
  Table table;
  for (Cells cells : columns_) {
    if (cells.texts.empty()) {
      cells.numbers.resize(row_count_, not_a_number);
      table.add(cells.name, std::move(cells.numbers));
    } else {
      cells.texts.resize(row_count_);
      table.add(cells.name, Column::text(cells.texts));
    }
  }
  return table;
}

}  // namespace skewfit
