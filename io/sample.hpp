#pragma once

#include <deque>
#include <string>
#include <vector>

#include "io/row.hpp"

namespace skewfit::io {

/// A copy of the first rows of a file, used to infer its layout.
class Sample {
 public:
  static constexpr std::size_t max_rows = 200;
  static constexpr std::size_t max_bytes = 4'000'000;

  /// A row that is not blank.
  struct Entry : Row {
    std::size_t preceding_blank_count = 0;
    std::size_t filled_count = 0;  ///< cells that are not empty
    std::size_t number_count = 0;  ///< cells that are numbers
  };

  Sample() = default;
  Sample(Sample&&) noexcept = default;  // a copy's rows would view the original's cells

  void add(const Row& row);
  bool is_full() const { return rows_.size() >= max_rows || bytes_ >= max_bytes; }

  const std::vector<Entry>& rows() const { return rows_; }
  /// The most frequent cell count of a row; the larger one in a tie.
  std::size_t get_modal_cell_count() const;
  /// The same for `Row::get_extent`.
  std::size_t get_modal_extent() const;

 private:
  std::vector<Entry> rows_;
  std::deque<std::vector<Cell>> cells_;
  std::deque<std::string> texts_;
  std::size_t blank_count_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace skewfit::io
