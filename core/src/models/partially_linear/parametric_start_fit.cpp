#include "models/partially_linear/parametric_start_fit.hpp"

#include <cmath>

#include "base/input_error.hpp"
#include "optimize/newton.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

// Minus half the sum of squares, less a constant, over that of the series. The variables are theta
// and then beta, and the curvature is the Gauss-Newton approximation.
class LeastSquaresObjective final : public Objective {
 public:
  LeastSquaresObjective(const ParametricStart& parametric_start, const LaggedSeries& series,
                        const PartiallyLinearSums& sums)
      : parametric_start_(parametric_start),
        sums_(sums),
        nodes_(series.get_grid().make_nodes()),
        basis_(parametric_start.compute_linear_basis(nodes_)),
        mean_(series.mean()),
        weight_(1 / (square(series.sd()) * static_cast<double>(series.get_row_count()))) {}

  double compute_value(ConstSpan x) override {
    const double beta = x.back();
    curve_ = parametric_start_.compute_values(nodes_, x.first(x.size() - 1));
    arrays::standardise(curve_, mean_ * (1 - beta), 1, curve_);  // as the series is centred
    Vector target = sums_.response;
    arrays::add_multiple(-beta, sums_.regressor, target);
    gathered_ = target;
    arrays::add_multiple(-1, product(sums_.gram, curve_), gathered_);
    return weight_ * (beta * (sums_.product - 0.5 * beta * sums_.regressor_squares) +
                      0.5 * (arrays::dot(curve_, target) + arrays::dot(curve_, gathered_)));
  }

  void compute_derivatives(ConstSpan x, Derivatives& local) override {
    const std::size_t last = x.size() - 1;
    local = {.value = compute_value(x),
             .gradient = Vector(x.size()),
             .negative_hessian = BlockArrowheadMatrix(x.size(), 0)};
    std::vector<Vector> slopes =
        basis_ ? *basis_ : parametric_start_.compute_jacobian(nodes_, x.first(last));
    slopes.emplace_back(nodes_.size(), mean_);
    Matrix& curvature = local.negative_hessian.dense_columns;
    for (std::size_t a = 0; a <= last; ++a) {
      local.gradient[a] = arrays::dot(slopes[a], gathered_);
      Vector image = product(sums_.gram, slopes[a]);
      if (a == last) arrays::add_multiple(1, sums_.regressor, image);
      for (std::size_t b = 0; b <= a; ++b) {
        curvature(a, b) = curvature(b, a) = arrays::dot(image, slopes[b]);
      }
    }
    local.gradient[last] +=
        sums_.product - x[last] * sums_.regressor_squares - arrays::dot(curve_, sums_.regressor);
    curvature(last, last) += sums_.regressor_squares + arrays::dot(slopes[last], sums_.regressor);
    arrays::standardise(local.gradient, 0, weight_, local.gradient);
    arrays::standardise(curvature.entries(), 0, weight_, curvature.entries());
    for (std::size_t a = 0; a <= last; ++a) {
      local.variable_scales.push_back(curvature(a, a) > 0 ? 1 / std::sqrt(curvature(a, a)) : 1);
    }
  }

 private:
  const ParametricStart& parametric_start_;
  const PartiallyLinearSums& sums_;
  Vector nodes_;
  std::optional<std::vector<Vector>> basis_;
  double mean_;
  double weight_;
  Vector curve_;
  Vector gathered_;  // D' residuals
};

}  // namespace

ParametricStartFit fit_parametric_start(const ParametricStart& parametric_start,
                                        const LaggedSeries& series, const PartiallyLinearSums& sums,
                                        double beta) {
  LeastSquaresObjective squares(parametric_start, series, sums);
  Vector start = parametric_start.start();
  FeasibleRegion region;
  if (!std::isnan(beta)) region.fixed_indices.push_back(start.size());
  start.push_back(std::isnan(beta) ? 0 : beta);

  SolverResult best = maximise_by_newton(squares, start, region, {.max_iterations = 100});
  if (best.termination == Termination::undefined) {
    throw_input_error("the guess '{}' is not finite at its start for every x from {:g} to {:g}",
                      parametric_start.text(), series.get_grid().range.low,
                      series.get_grid().range.high);
  }
  // A rate cannot cross 0, where its term is collinear with the others, so the opposite sign is
  // tried too.
  for (std::size_t k = 0; k + 1 < start.size() && best.termination != Termination::converged; ++k) {
    Vector mirrored = start;
    mirrored[k] = -mirrored[k];
    SolverResult other =
        maximise_by_newton(squares, std::move(mirrored), region, {.max_iterations = 100});
    if (other.termination != Termination::undefined &&
        other.derivatives.value > best.derivatives.value) {
      best = std::move(other);
    }
  }
  return {{best.x.begin(), best.x.end() - 1}, best.x.back()};
}

}  // namespace skewfit
