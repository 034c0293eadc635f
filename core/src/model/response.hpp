#pragma once

#include <cstddef>
#include <span>

#include "skewfit/array.hpp"

namespace skewfit {

/// An interval (low, high] for each row. Both arrays are empty if there are none.
struct RowIntervals {
  Array<double> low;
  Array<double> high;

  bool empty() const { return low.empty(); }
  RowIntervals select_rows(std::span<const std::size_t> rows) const {
    return {low.take(rows), high.take(rows)};
  }
};

/// What was observed on each row.
struct Response {
  /// On a censored row this is one end of its interval, and serves only to find a start.
  Array<double> y;
  /// Multiplies the row's dispersion: the reciprocal of its exposure. Empty: 1.
  Array<double> dispersion_factor;
  /// Where y is known to lie. The ends are equal on a row that is known exactly.
  RowIntervals censoring;
  /// Where y had to lie for the row to be seen at all.
  RowIntervals truncation;

  bool is_exact(std::size_t row) const {
    return censoring.empty() || censoring.low[row] == censoring.high[row];
  }
  bool is_complete() const { return censoring.empty() && truncation.empty(); }

  Response select_rows(std::span<const std::size_t> rows) const {
    return {y.take(rows), dispersion_factor.take(rows), censoring.select_rows(rows),
            truncation.select_rows(rows)};
  }
};

}  // namespace skewfit
