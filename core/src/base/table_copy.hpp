#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "skewfit/execution.hpp"
#include "skewfit/table.hpp"

// The columns of a large table are processed in parallel; otherwise copying them is the longest
// serial part of a fit.

namespace skewfit {

/// Calls `action` with the index of each column, on several threads if the table is large.
void for_each_column(const Table& table, const Execution& execution,
                     const std::function<void(std::size_t)>& action);

/// As `Table::owned`.
Table make_owned_copy(const Table& table, const Execution& execution);

/// As `Table::take`.
Table copy_rows(const Table& table, std::span<const std::size_t> rows, const Execution& execution);

}  // namespace skewfit
