#pragma once

#include <cstddef>
#include <vector>

#include "model/regression.hpp"

// Subsamples of a large regression. Starting values are screened on them, and the optima refined on
// all rows.

namespace skewfit {

/// One random row from each of `size` equal strata. Requires size <= rows.
std::vector<std::size_t> draw_stratified_rows(std::size_t rows, std::size_t size);

/// A stratified subsample plus the rows with the most extreme residuals, weighted to represent all
/// rows.
Regression make_weighted_subsample(const Regression& model, ConstSpan residuals, std::size_t size);

/// True if some of the predictor's columns belong to a factor, whose rare levels a subsample loses.
bool has_levels(const Predictor& predictor);

}  // namespace skewfit
