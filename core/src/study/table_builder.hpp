#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/numbers.hpp"
#include "skewfit/table.hpp"

namespace skewfit {

/// Builds a table a row at a time. Columns stand in the order in which they were first set, and a
/// cell that was never set is missing, or empty text.
class TableBuilder {
 public:
  TableBuilder& add_row() {
    ++row_count_;
    return *this;
  }
  TableBuilder& set(const std::string& column, double value);
  TableBuilder& set(const std::string& column, std::string_view text);

  Table build_table() const;

 private:
  struct Cells {
    std::string name;
    Vector numbers;
    std::vector<std::string> texts;
  };

  Cells& get_cells(const std::string& column);

  std::size_t row_count_ = 0;
  std::vector<Cells> columns_;
  std::map<std::string, std::size_t> positions_;
};

}  // namespace skewfit
