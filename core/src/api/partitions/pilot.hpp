#pragma once

#include <cstddef>
#include <span>

#include "models/regression/regression_formulas.hpp"

// A pilot sample is a subsample from which a fit over partitions gets its factor levels, scaling
// and starting values. It is a table with an extra column: the number of rows that each row
// represents.

namespace skewfit::partitions {

/// Throws InputError for a term whose columns depend on every row: poly() and ns() without their
/// knots.
void check_terms(const RegressionFormulas& formulas);

/// One partition's pilot sample: about `size` rows, one per block of consecutive rows, plus the
/// required rows. Those are the rows on which any variable is extreme, and a few from each
/// combination of levels in a term.
Table draw_pilot(const RegressionFormulas& formulas, const Table& rows, std::size_t size);

/// The sampled rows of `partition_pilots`, and the required rows of their union.
Table merge_pilots(const RegressionFormulas& formulas, std::span<const Table> partition_pilots);

/// The rows `chosen` in the pilot format, each representing only itself.
Table make_pilot_rows(const Table& rows, std::span<const std::size_t> chosen);

/// Concatenates the rows of `tables`. Factors whose levels differ get their sorted union.
Table concatenate_tables(std::span<const Table> tables);

/// Frequency weights of the pilot rows, scaled to sum to `observations`.
Vector compute_pilot_counts(const RegressionFormulas& formulas, const Table& pilot,
                            double observations);

}  // namespace skewfit::partitions
