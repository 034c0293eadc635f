#include "models/partially_linear/lagged_series.hpp"

#include <cmath>

#include "simd/arrays.hpp"

namespace skewfit {
namespace {

constexpr std::size_t min_fine_grid_row_count = 10'000;

using Positions = std::span<const Grid::Position>;

// A'B, where each row of a matrix holds the interpolation weights of a grid position.
Matrix compute_cross_products(Positions a, Positions b, std::size_t size) {
  Matrix sums(size, size);
  for (std::size_t t = 0; t < a.size(); ++t) {
    const auto [i, p] = a[t];
    const auto [j, q] = b[t];
    sums(i, j) += (1 - p) * (1 - q);
    sums(i, j + 1) += (1 - p) * q;
    sums(i + 1, j) += p * (1 - q);
    sums(i + 1, j + 1) += p * q;
  }
  return sums;
}

void scatter(double factor, ConstSpan u, Positions spots, MutableSpan sums) {
  for (std::size_t t = 0; t < u.size(); ++t) {
    sums[spots[t].node] += factor * u[t] * (1 - spots[t].fraction);
    sums[spots[t].node + 1] += factor * u[t] * spots[t].fraction;
  }
}

}  // namespace

Vector Grid::make_nodes() const {
  Vector x(size, range.high);
  for (std::size_t i = 0; i + 1 < size; ++i)
    x[i] = range.low + static_cast<double>(i) * get_spacing();
  return x;
}

LaggedSeries::LaggedSeries(ConstSpan y, const PartiallyLinearLags& lags)
    : lags_(lags),
      mean_(arrays::sum(y) / static_cast<double>(y.size())),
      sd_(std::sqrt(arrays::sum_of_squares(y, mean_) / static_cast<double>(y.size() - 1))),
      y_(y.size()) {
  arrays::standardise(y, mean_, 1, y_);
  const std::size_t extra = lags.has_rho ? 1 : 0;
  const ConstSpan arguments =
      y.subspan(lags.get_presample_size() - lags.curve - extra, get_row_count() + extra);
  grid_ = {arrays::finite_range(arguments),
           get_row_count() < min_fine_grid_row_count ? 101U : 401U};
  positions_.reserve(arguments.size());
  for (const double x : arguments) positions_.push_back(grid_.locate_value(x));

  own_ = compute_cross_products(get_positions(), get_positions(), grid_.size);
  if (!lags.has_rho) return;
  earlier_ = compute_cross_products(get_positions(true), get_positions(true), grid_.size);
  cross_ = compute_cross_products(get_positions(), get_positions(true), grid_.size);
  for (std::size_t i = 0; i < grid_.size; ++i) {
    for (std::size_t j = 0; j <= i; ++j) cross_(i, j) = cross_(j, i) = cross_(i, j) + cross_(j, i);
  }
}

Vector LaggedSeries::apply_ar_filter(std::size_t lag, double rho) const {
  const std::size_t first = lags_.get_presample_size() - lag;
  Vector u(y_.data() + first, y_.data() + first + get_row_count());
  if (rho != 0) arrays::add_multiple(-rho, ConstSpan(y_).subspan(first - 1, get_row_count()), u);
  return u;
}

Positions LaggedSeries::get_positions(bool is_earlier) const {
  return is_earlier ? Positions(positions_).first(get_row_count())
                    : Positions(positions_).last(get_row_count());
}

void LaggedSeries::add_curve(double factor, ConstSpan f, double rho, MutableSpan out) const {
  const Positions now = get_positions();
  double before = positions_.front().interpolate(f);
  for (std::size_t t = 0; t < out.size(); ++t) {
    const double value = now[t].interpolate(f);
    out[t] += factor * (value - rho * before);
    before = value;
  }
}

Vector LaggedSeries::gather(ConstSpan u, double rho) const {
  Vector sums(grid_.size);
  scatter(1, u, get_positions(), sums);
  if (rho != 0) scatter(-rho, u, get_positions(true), sums);
  return sums;
}

Matrix LaggedSeries::compute_gram(double rho) const {
  Matrix sums = own_;
  if (rho == 0) return sums;
  arrays::add_multiple(square(rho), earlier_.entries(), sums.entries());
  arrays::add_multiple(-rho, cross_.entries(), sums.entries());
  return sums;
}

Vector LaggedSeries::compute_node_weights(double rho) const {
  Vector sums(grid_.size);
  for (std::size_t i = 0; i < sums.size(); ++i) {
    sums[i] =
        arrays::sum(own_.row(i)) + (rho != 0 ? square(rho) * arrays::sum(earlier_.row(i)) : 0);
  }
  return sums;
}

}  // namespace skewfit
