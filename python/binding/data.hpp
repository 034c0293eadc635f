#pragma once

#include <nanobind/nanobind.h>

#include <span>
#include <string>
#include <vector>

#include "skewfit/dates.hpp"
#include "skewfit/table.hpp"

namespace skewfit::python {

namespace nb = nanobind;

/// The caller's data, seen through a `Source` of _source.py. Use it only with the GIL held.
class Data {
 public:
  explicit Data(nb::handle source);

  const std::vector<std::string>& names() const { return names_; }
  /// Converts only the given columns. The table may borrow the caller's memory, and is valid for as
  /// long as this object is.
  Table load(std::span<const std::string> names);

 private:
  /// From a `Column` of _columns.py. Text that spells dates becomes a date column.
  Column convert_column(nb::handle column);

  nb::handle source_;
  std::vector<std::string> names_;
  DateOrder date_order_;
  nb::list borrowed_;
};

/// From a `Column` of _columns.py. It borrows that object's memory if the caller owns it.
Column read_column(nb::handle column);

/// From the form in which the extension returns tables. Nothing is borrowed.
Table read_table(nb::handle columns);
/// The same, with row labels in the form that `pack_row_labels` returns.
Table read_table(nb::handle columns, nb::handle labels);
/// A table whose one column is the row labels of `rows`, or an empty one.
Table pack_row_labels(const Table& rows);
std::vector<Table> read_tables(const nb::list& tables);

}  // namespace skewfit::python
