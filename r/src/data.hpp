#pragma once

#include "values.hpp"

namespace skewfit::r {

/// A data frame or a named list, of which only the columns that a call uses are converted.
class Data {
 public:
  explicit Data(SEXP columns) : columns_(columns), names_(read_names(columns)) {}

  const std::vector<std::string>& names() const { return names_; }

  /// R's own column, or NULL if there is none of that name.
  SEXP operator[](std::string_view name) const;

  /// The table borrows R's memory, so it is valid only during the call. Unknown names are skipped;
  /// the core reports them.
  Table load(std::span<const std::string> requested) const;
  /// Adds the other columns that hold or spell dates, whose order matters to some models.
  void add_date_columns(Table& table) const;
  /// Warns of each loaded column of text that looks like numbers, and is a predictor in `formulas`.
  void warn_about_numeric_text(const Table& loaded, std::span<const std::string> formulas) const;

 private:
  SEXP columns_;
  std::vector<std::string> names_;
};

/// Numbers, or truth values as 0 and 1, with NaN for NA. Plain doubles are borrowed.
Array<double> read_numbers(SEXP vector);

/// The 1-based number of each row in the caller's data.
sexp write_row_numbers(const Table& table);

}  // namespace skewfit::r
