#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "skewfit/table.hpp"

// Pairs the rows of two tables by their content.
namespace skewfit {

using RowIndices = std::vector<std::size_t>;

/// 0, 1, ..., `row_count` - 1.
RowIndices make_row_range(std::size_t row_count);

/// The first column of `expected` that differs from the column of the same name on the rows
/// `indices` of `actual`. Numbers may differ by the rounding of a round trip through text.
std::optional<std::string> find_differing_column(const Table& expected, const Table& actual,
                                                 std::span<const std::size_t> indices);

/// For each row of `expected`, the index of its own equal row in `actual`, compared on the columns
/// of `expected`. Equal rows pair in order. Nothing unless one table is a permutation of the other.
std::optional<RowIndices> match_rows_by_content(const Table& expected, const Table& actual);

/// The index of a row that equals another in all of `rows`, but differs from it in `values`.
std::optional<std::size_t> find_ambiguous_row(const Table& rows, const Column& values);

}  // namespace skewfit
