#pragma once

#include <string>

#include "skewfit/table.hpp"

// The checks of every method whose result depends on the order of the rows.
namespace skewfit {

/// Whether the table's row labels are dates, in a date column or as text.
bool has_date_labels(const Table& rows);

/// Throws InputError unless the index increases and has no gap. The index is the column
/// `index_name` or, if that is empty, any row labels that are dates.
void check_series_index(const Table& rows, const std::string& index_name);

/// Throws InputError if the row labels are dates that decrease. Dates may repeat or be skipped.
void check_newey_west_order(const Table& rows);

/// A series runs forwards in time. Either direction gives the same Newey-West errors.
enum class RequiredOrder { increasing, monotonic };

/// For rows without an index. Throws InputError if a date column has a distinct value for each
/// row, and no date column is in the required order.
void check_date_column_order(const Table& rows, RequiredOrder order);

}  // namespace skewfit
