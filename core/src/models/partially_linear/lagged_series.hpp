#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/numbers.hpp"
#include "skewfit/matrix.hpp"

// The partially linear autoregression:
//
//   y[t] = beta y[t - linear] + f(y[t - curve]) + e[t],   e[t] = rho e[t-1] + v[t].
//
// A curve is its values on a grid of nodes, joined by straight lines. Filtering by rho leaves
//
//   response = beta regressor + D f + v,
//
// where D f is f(y[t - curve]) - rho f(y[t - curve - 1]) on each row.

namespace skewfit {

struct PartiallyLinearLags {
  std::size_t linear = 1;
  std::size_t curve = 2;
  bool has_rho = false;

  /// The first values, on which the likelihood is conditional.
  std::size_t get_presample_size() const { return std::max(linear, curve) + (has_rho ? 1 : 0); }
};

/// Equally spaced nodes.
struct Grid {
  /// A position between a node and the next.
  struct Position {
    std::uint32_t node = 0;
    double fraction = 0;

    double interpolate(ConstSpan curve) const {
      return curve[node] + fraction * (curve[node + 1] - curve[node]);
    }
  };

  Interval range;
  std::size_t size = 0;

  double get_spacing() const { return (range.high - range.low) / static_cast<double>(size - 1); }
  Vector make_nodes() const;
  /// For an x within the range.
  Position locate_value(double x) const {
    const double position = (x - range.low) / get_spacing();
    const auto node = static_cast<std::uint32_t>(std::min(position, static_cast<double>(size - 2)));
    return {node, position - node};
  }
};

/// A centred series, with each value's position on a grid. Independent of rho.
class LaggedSeries {
 public:
  LaggedSeries(ConstSpan y, const PartiallyLinearLags& lags);

  const PartiallyLinearLags& lags() const { return lags_; }
  const Grid& get_grid() const { return grid_; }
  std::size_t get_row_count() const { return y_.size() - lags_.get_presample_size(); }
  double mean() const { return mean_; }
  double sd() const { return sd_; }

  /// The centred value `lag` steps before each row, less rho times the one before that.
  Vector apply_ar_filter(std::size_t lag, double rho) const;
  /// The grid position of the curve's argument on each row or, if `is_earlier`, on the row before.
  std::span<const Grid::Position> get_positions(bool is_earlier = false) const;

  /// out += factor * D f
  void add_curve(double factor, ConstSpan f, double rho, MutableSpan out) const;
  /// D'u
  Vector gather(ConstSpan u, double rho) const;
  /// D'D
  Matrix compute_gram(double rho) const;
  /// The part of D'D that joins the two lags, over -rho.
  const Matrix& get_cross_products() const { return cross_; }
  /// How many rows lie at each node, with those of the earlier lag weighted by rho^2.
  Vector compute_node_weights(double rho) const;

 private:
  PartiallyLinearLags lags_;
  double mean_;
  double sd_;
  Vector y_;
  Grid grid_;
  std::vector<Grid::Position> positions_;
  Matrix own_;
  Matrix earlier_;
  Matrix cross_;
};

}  // namespace skewfit
