#include "models/iv/conditional_likelihood_ratio.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "inference/wald.hpp"
#include "linalg/generalized_eigenvector.hpp"
#include "linalg/subspace.hpp"
#include "numeric/gauss_legendre.hpp"
#include "numeric/special.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

// The Anderson-Rubin test gets the level divided by this. See the header.
constexpr double bonferroni_factor = 4;

// The vectors that are orthogonal to all the constraints.
Subspace make_null_space(std::initializer_list<ConstSpan> constraints) {
  Subspace subspace(constraints.begin()->size());
  for (const ConstSpan constraint : constraints) {
    const double norm = std::sqrt(arrays::dot(constraint, constraint));
    SparseVector function;
    for (std::size_t i = 0; i < constraint.size(); ++i)
      function.emplace_back(i, constraint[i] / norm);
    subspace.add_constraint(function);
  }
  return subspace;
}

// An uncentered statistic on `df` is the fraction `statistic / max_statistic` of a sum of squares
// on `total_df`, and so has a beta distribution. Bartlett's (1938) transformation makes it
// chi-square.
double apply_bartlett_correction(double statistic, double max_statistic, double df,
                                 double total_df) {
  if (!(statistic > 0)) return 0;
  const double fraction = statistic < max_statistic ? statistic / max_statistic : 1 - epsilon;
  return -std::max(total_df - df / 2 - 1, 0.0) * std::log1p(-fraction);
}

// P(CLR > x | r). CLR > x if K / x + J / (x + r) > 1, where K and J are independent chi-square
// variables on 1 and df - 1. The integral is over K = x cos^2(angle).
double compute_conditional_tail(double x, double strength, double df) {
  double tail = chi_square_upper_tail(x, 1);
  if (df == 1 || x == 0) return tail;
  // The integrand is negligible where r sin^2(angle) is this far into the tail of J.
  const double max_quantile = df + 10 * std::sqrt(2 * df) + 40;
  const double max_angle = std::asin(std::sqrt(max_quantile / std::max(strength, max_quantile)));
  for (const auto& [node, weight] : get_gauss_legendre_rule()) {
    const double sine = std::sin(max_angle * node);
    const double density =
        std::sqrt(2 * x / std::numbers::pi) * sine * std::exp(-x * (1 - square(sine)) / 2);
    tail +=
        weight * max_angle * density * chi_square_upper_tail((x + strength) * square(sine), df - 1);
  }
  return std::min(tail, 1.0);
}

}  // namespace

ConditionalLikelihoodRatio::ConditionalLikelihoodRatio(const InstrumentMoments& moments,
                                                       Vector contrast)
    : moments_(moments),
      contrast_(std::move(contrast)),
      explained_products_(cross_product(moments.sums, moments.sums)),
      inverse_products_(ModifiedCholeskySolver(moments.column_products).compute_inverse()),
      instrument_df_(static_cast<double>(moments.get_instrument_count() + 1 - contrast_.size())) {}

std::string ConditionalLikelihoodRatio::get_method_name(const InstrumentMoments& moments) {
  const bool is_overidentified = moments.get_instrument_count() >= moments.sums.columns();
  return is_overidentified ? "conditional likelihood ratio" : "Anderson-Rubin";
}

// b = (1, -d) satisfies the null hypothesis if it is orthogonal to (t, s).
Vector ConditionalLikelihoodRatio::make_constraint(double null_value) const {
  Vector constraint{null_value};
  constraint.insert(constraint.end(), contrast_.begin(), contrast_.end());
  return constraint;
}

// The combination of V, orthogonal to `constraint`, of which the instruments explain least.
Vector ConditionalLikelihoodRatio::find_weakest_direction(ConstSpan constraint) const {
  const Subspace subspace = make_null_space({constraint});
  return subspace.extend(minimize_rayleigh_quotient(subspace.restrict(explained_products_),
                                                    subspace.restrict(moments_.column_products)));
}

ConditionalLikelihoodRatio::Components ConditionalLikelihoodRatio::compute_components(
    double null_value) const {
  const Vector constraint = make_constraint(null_value);
  const Vector b = find_weakest_direction(constraint);
  const Vector g = product(moments_.sums, b);
  const ModifiedCholeskySolver precision(moments_.compute_covariance(b, b));
  const Vector weighted_g = precision.solve(g);
  // The derivative of g in a direction, less its regression on g, of which it is then independent.
  const auto compute_jacobian = [&](ConstSpan direction) {
    Vector jacobian = product(moments_.sums, direction);
    arrays::add_multiple(-1, product(moments_.compute_covariance(direction, b), weighted_g),
                         jacobian);
    return jacobian;
  };

  // The untested directions, the tested one and g are orthogonalized in turn, in the metric of g.
  const Vector b_products = product(moments_.column_products, b);
  const Subspace untested = make_null_space({constraint, b_products});
  std::vector<Vector> jacobians;
  for (std::size_t i = 0; i < untested.get_dimension(); ++i) {
    Vector coordinates(untested.get_dimension());
    coordinates[i] = 1;
    jacobians.push_back(compute_jacobian(untested.extend(coordinates)));
  }
  jacobians.push_back(compute_jacobian(product(inverse_products_, constraint)));
  const double anderson_rubin = arrays::dot(g, weighted_g);
  double score = 0;
  double overidentification = anderson_rubin;
  for (auto jacobian = jacobians.begin(); jacobian != jacobians.end(); ++jacobian) {
    const Vector weighted = precision.solve(*jacobian);
    const double squared_norm = arrays::dot(weighted, *jacobian);
    if (!(squared_norm > 0)) continue;
    for (auto later = jacobian + 1; later != jacobians.end(); ++later) {
      arrays::add_multiple(-arrays::dot(weighted, *later) / squared_norm, *jacobian, *later);
    }
    score = square(arrays::dot(weighted, g)) / squared_norm;
    overidentification -= score;
  }

  const auto k = static_cast<double>(moments_.get_instrument_count());
  const double n = moments_.unit_count;
  const double total_df = moments_.residual_df - (k - instrument_df_);
  if (instrument_df_ == 1) {
    return {.score = apply_bartlett_correction(score + overidentification, n, 1, total_df)};
  }

  const Vector weakest = find_weakest_direction(b_products);
  const Matrix cross_covariance = moments_.compute_covariance(weakest, b);
  Matrix conditional_covariance = moments_.compute_covariance(weakest, weakest);
  for (std::size_t j = 0; j < cross_covariance.rows(); ++j) {
    const ConstSpan row = cross_covariance.row(j);
    arrays::add_multiple(-1, product(cross_covariance, precision.solve({row.begin(), row.end()})),
                         conditional_covariance.row(j));
  }
  const Vector jacobian = compute_jacobian(weakest);
  const double strength = arrays::dot(
      jacobian, ModifiedCholeskySolver(std::move(conditional_covariance)).solve(jacobian));
  return {
      apply_bartlett_correction(score, n, 1, total_df),
      apply_bartlett_correction(overidentification, n - score, instrument_df_ - 1, total_df - 1),
      apply_bartlett_correction(strength, n - anderson_rubin, k, moments_.residual_df - k)};
}

Test ConditionalLikelihoodRatio::run_test(double null_value) const {
  const auto [score, overidentification, strength] = compute_components(null_value);
  // The larger root of x^2 - excess x - K r, in the form that does not cancel.
  const double excess = score + overidentification - strength;
  const double root = std::sqrt(square(excess) + 4 * score * strength);
  const double statistic =
      excess >= 0 ? (excess + root) / 2 : 2 * score * strength / (root - excess);
  const Test conditional{.statistic = statistic,
                         .df = instrument_df_,
                         .p_value = compute_conditional_tail(statistic, strength, instrument_df_),
                         .method = get_method_name(moments_)};

  Test anderson_rubin = make_chi_square_test({}, score + overidentification, instrument_df_);
  anderson_rubin.p_value *= bonferroni_factor;
  anderson_rubin.method = fmt::format("Anderson-Rubin, Bonferroni factor {}", bonferroni_factor);
  Test wald = make_chi_square_test({}, square(null_value), 1);
  wald.method = "Wald, confirmed by Anderson-Rubin";
  return std::ranges::min(conditional, std::ranges::max(anderson_rubin, wald, {}, &Test::p_value),
                          {}, &Test::p_value);
}

ConfidenceCurve ConditionalLikelihoodRatio::tabulate_curve(double exact_null_value) const {
  // With weak instruments the test varies smoothly with the angle of (t, s) in the metric (V'V)^-1.
  const Vector direction = make_constraint(0);
  const Vector weighted = product(inverse_products_, direction);
  const double center = -weighted[0] / inverse_products_(0, 0);
  const double mean_square = arrays::dot(weighted, direction) / inverse_products_(0, 0);
  const double scale = std::sqrt(std::max(mean_square - square(center), epsilon * mean_square));

  const auto compute_deviate = [&](double null_value) {
    const Test test = run_test(null_value);
    // Where the p-value underflows, the root of the statistic is close to the deviate.
    const bool underflows = test.p_value < std::numeric_limits<double>::min();
    return instrument_df_ == 1 || underflows ? std::sqrt(test.statistic)
                                             : std::abs(normal_quantile(test.p_value / 2));
  };
  return ConfidenceCurve::tabulate(compute_deviate, {center, scale}, exact_null_value);
}

Vector ConditionalLikelihoodRatio::compute_residual_ratios(const ConfidenceCurve& curve) const {
  const Matrix& products = moments_.column_products;
  Vector ratios;
  for (const ConfidenceCurve::Node& node : curve.get_nodes()) {
    const Vector b = find_weakest_direction(make_constraint(node.null_value));
    const double norm = std::sqrt(std::abs(arrays::dot(b, product(products, b))) / products(0, 0));
    // b[0] is 0 if an untested direction is estimated at infinity.
    ratios.push_back(norm / std::max(std::abs(b[0]), epsilon * norm));
  }
  return ratios;
}

}  // namespace skewfit
