#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "io/column_builder.hpp"
#include "io/options.hpp"
#include "io/sample.hpp"
#include "io/selection.hpp"

namespace skewfit::io {

/// Builds a table from the rows of a text file or worksheet. The first rows are buffered until the
/// layout is inferred; later rows are added directly to the selected columns.
class TableBuilder {
 public:
  /// The separator is unset for a sheet, whose rows need not be of one length.
  TableBuilder(std::optional<char> separator, const ReadOptions& options,
               const ChooseColumns& choose)
      : separator_(separator), options_(options), choose_(choose) {}

  void add(const Row& row);
  Table finish() &&;

 private:
  void initialise_columns();
  void add_data(const Row& row);
  bool has_expected_size(const Row& row) const;
  void store_row(const Row& row);
  void track_total_rows(const Row& row);

  std::optional<char> separator_;
  const ReadOptions& options_;
  const ChooseColumns& choose_;
  std::optional<Sample> sample_{std::in_place};

  std::size_t width_ = 0;        // of the header
  std::size_t named_width_ = 0;  // the same, up to its last name
  bool is_one_column_ = false;
  std::vector<ColumnBuilder> columns_;

  std::size_t row_count_ = 0;
  std::size_t blank_count_ = 0;                     // since the last row of data
  std::map<std::string_view, std::size_t> totals_;  // how many rows open with each such word
  std::optional<std::size_t> line_of_final_total_;
};

}  // namespace skewfit::io
