#include "models/partially_linear/partially_linear_smoother.hpp"

#include <cmath>

#include "linalg/linear_algebra.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

// Beyond this many bandwidths the kernel is below 1e-17, and counts as 0.
constexpr double kernel_radius = 9;

}  // namespace

PartiallyLinearSmoother::PartiallyLinearSmoother(const PartiallyLinearProblem& problem,
                                                 const LaggedSeries& series, double rho)
    : problem_(problem),
      series_(series),
      rho_(rho),
      response_(series.apply_ar_filter(0, rho)),
      regressor_(series.apply_ar_filter(series.lags().linear, rho)),
      sums_{series.compute_gram(rho), series.gather(response_, rho), series.gather(regressor_, rho),
            arrays::dot(response_, regressor_), arrays::dot(regressor_, regressor_)},
      multiplier_(series.get_grid().size, 1) {
  const ParametricStart& parametric_start = problem.parametric_start;
  const Vector nodes = series.get_grid().make_nodes();
  const auto basis = parametric_start.compute_linear_basis(nodes);
  const bool multiplies = problem.adjustment == Adjustment::multiplicative;
  ParametricStartFit fitted;
  if (multiplies || !basis)
    fitted = fit_parametric_start(parametric_start, series, sums_, problem.beta);
  if (multiplies) multiplier_ = parametric_start.compute_values(nodes, fitted.theta);
  base_ = parametric_start.compute_values(nodes, basis ? Vector(basis->size()) : fitted.theta);
  build_orthonormal_basis(basis ? *basis : parametric_start.compute_jacobian(nodes, fitted.theta));
}

// Gram-Schmidt with reorthogonalisation, dropping dependent columns. A constant is always included,
// because the curve absorbs the mean of the errors.
void PartiallyLinearSmoother::build_orthonormal_basis(std::vector<Vector> columns) {
  columns.emplace(columns.begin(), series_.get_grid().size, 1);
  for (Vector& column : columns) {
    const double before = arrays::dot(column, product(sums_.gram, column));
    for (int pass = 0; pass < 2; ++pass) {
      const Vector image = product(sums_.gram, column);
      for (const Vector& earlier : basis_) {
        arrays::add_multiple(-arrays::dot(earlier, image), earlier, column);
      }
    }
    const double after = arrays::dot(column, product(sums_.gram, column));
    if (!(after > 1e-18 * before)) continue;
    arrays::standardise(column, 0, 1 / std::sqrt(after), column);
    basis_.push_back(std::move(column));
  }
}

bool PartiallyLinearSmoother::has_multiplier_sign_change() const {
  const Interval range = arrays::finite_range(multiplier_);
  return range.low < 0 && range.high > 0;
}

void PartiallyLinearSmoother::set_bandwidth(double bandwidth) {
  weights_ = {};
  coupling_.reset();
  if (bandwidth == no_adjustment) return;

  const std::size_t size = series_.get_grid().size;
  Vector kernel(2 * size - 1);  // each row of K is a stretch of this
  for (std::size_t d = 0; d < size; ++d) {
    const double distance = static_cast<double>(d) * series_.get_grid().get_spacing() / bandwidth;
    if (distance > kernel_radius) break;
    kernel[size - 1 + d] = kernel[size - 1 - d] = std::exp(-0.5 * square(distance));
  }
  Vector mass = series_.compute_node_weights(rho_);
  for (std::size_t i = 0; i < size; ++i) mass[i] *= square(multiplier_[i]);
  const double one_row = arrays::sum(mass) / static_cast<double>(series_.get_row_count());
  weights_ = Matrix(size, size);
  for (std::size_t i = 0; i < size; ++i) {
    const ConstSpan kernel_row = ConstSpan(kernel).subspan(size - 1 - i, size);
    const MutableSpan row = weights_.row(i);
    arrays::multiply(kernel_row, multiplier_, row);
    arrays::standardise(row, 0, multiplier_[i] / (arrays::dot(kernel_row, mass) + one_row), row);
  }
  if (rho_ == 0) return;

  Matrix system(size, size);
  for (std::size_t i = 0; i < size; ++i) {
    system(i, i) = 1;
    for (std::size_t j = 0; j < size; ++j) {
      if (weights_(i, j) == 0) continue;
      arrays::add_multiple(-rho_ * weights_(i, j), series_.get_cross_products().row(j),
                           system.row(i));
    }
  }
  coupling_.emplace(std::move(system));
}

Vector PartiallyLinearSmoother::smooth(Vector gathered) const {
  Vector curve(gathered.size());
  for (const Vector& column : basis_) {
    arrays::add_multiple(arrays::dot(column, gathered), column, curve);
  }
  if (weights_.rows() == 0) return curve;
  arrays::add_multiple(-1, product(sums_.gram, curve), gathered);
  const Vector local = product(weights_, gathered);
  arrays::add_multiple(1, coupling_ ? coupling_->solve(local) : local, curve);
  return curve;
}

Vector PartiallyLinearSmoother::smooth_with_start(Vector gathered) const {
  arrays::add_multiple(-1, product(sums_.gram, base_), gathered);
  Vector curve = smooth(std::move(gathered));
  arrays::add_multiple(1, base_, curve);
  return curve;
}

Vector PartiallyLinearSmoother::subtract_curve(Vector column, ConstSpan curve) const {
  series_.add_curve(-1, curve, rho_, column);
  return column;
}

Vector PartiallyLinearSmoother::compute_leverages() const {
  Vector diagonal(series_.get_grid().size);
  for (std::size_t i = 0; i < weights_.rows(); ++i) diagonal[i] = weights_(i, i);
  return diagonal;
}

double PartiallyLinearSmoother::compute_cv_error() const {
  Vector curve = smooth_with_start(sums_.response);
  const Vector other = smooth(sums_.regressor);
  Vector left = sums_.regressor;  // D' of what the curve leaves of the regressor
  arrays::add_multiple(-1, product(sums_.gram, other), left);
  const double slope =
      (sums_.product - arrays::dot(other, sums_.response) - arrays::dot(curve, left)) /
      (sums_.regressor_squares - arrays::dot(other, sums_.regressor) - arrays::dot(other, left));
  const double beta = std::isnan(problem_.beta) ? slope : problem_.beta;
  arrays::add_multiple(-beta, other, curve);

  const Vector diagonal = compute_leverages();
  const auto spots = series_.get_positions();
  double value_before = series_.get_positions(true).front().interpolate(curve);
  double leverage_before = series_.get_positions(true).front().interpolate(diagonal);
  double sum = 0;
  for (std::size_t t = 0; t < spots.size(); ++t) {
    const double value = spots[t].interpolate(curve);
    const double leverage = spots[t].interpolate(diagonal);
    const double residual = response_[t] - beta * regressor_[t] - value + rho_ * value_before;
    sum += square(residual / (1 - leverage - square(rho_) * leverage_before));
    value_before = value;
    leverage_before = leverage;
  }
  return std::isnan(sum) ? infinity : sum / static_cast<double>(spots.size());
}

double PartiallyLinearSmoother::compute_effective_df() const {
  double sum = static_cast<double>(basis_.size()) +
               arrays::dot(compute_leverages(), series_.compute_node_weights(rho_));
  // The kernel step would have fitted much of the parametric start by itself.
  for (std::size_t k = 0; k < basis_.size() && weights_.rows() > 0; ++k) {
    const Vector image = product(sums_.gram, basis_[k]);
    sum -= std::min(1.0, arrays::dot(image, product(weights_, image)));
  }
  return sum;
}

}  // namespace skewfit
