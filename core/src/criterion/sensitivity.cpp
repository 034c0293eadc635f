#include "criterion/sensitivity.hpp"

#include <algorithm>

#include "base/input_error.hpp"
#include "criterion/power_integral.hpp"
#include "linalg/linear_algebra.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

using Kind = EstimationMethod::Kind;

bool is_location_scale(const Family& family) {
  return family.info().equivariance == Equivariance::location_scale;
}

ParameterVector standardise_parameters(const Family& family, ParameterVector distribution) {
  if (is_location_scale(family)) {
    distribution[0] = 0;
    distribution[1] = 1;
  }
  return distribution;
}

Vector compute_quantiles(const Family& family, const ParameterVector& distribution,
                         Vector log_lower) {
  Vector log_upper(log_lower.size());
  arrays::log1m_exp(log_lower, log_upper);
  const auto kernel = family.make_kernel({.shared = distribution, .row_count = log_lower.size()});
  for (std::size_t first = 0; first < log_lower.size(); first += tile_rows) {
    const std::size_t rows = std::min(tile_rows, log_lower.size() - first);
    TileBuffer y;
    kernel->quantile(
        {ConstSpan(log_lower).subspan(first, rows), ConstSpan(log_upper).subspan(first, rows)}, {},
        y.first(rows));
    std::copy_n(y.begin(), rows, &log_lower[first]);
  }
  return log_lower;
}

// The median of the positive values, as a fit would find it.
Calibration make_calibration(const Family& family, const ParameterVector& distribution) {
  if (is_location_scale(family) || family.support(distribution).low < 0) return {};
  const double zero = 0;
  LogTails<double> at_zero{};
  family.make_kernel({.shared = distribution})
      ->log_tails({&zero, 1}, {}, {{&at_zero.lower, 1}, {&at_zero.upper, 1}});
  return {std::log(
      compute_quantiles(family, distribution, {std::log1p(-std::exp(at_zero.upper) / 2)})[0])};
}

Matrix invert_matrix(const Matrix& matrix) {
  return product(ModifiedCholeskySolver(cross_product(matrix, matrix)).compute_inverse(),
                 transpose(matrix));
}

Matrix compute_sandwich(const Matrix& outer, const Matrix& inner) {
  return product(outer, product(inner, transpose(outer)));
}

// Throws InputError if the information in the free parameters is infinite or singular.
Matrix compute_free_information(const Family& family, const ParameterVector& distribution,
                                const std::vector<std::size_t>& free) {
  const Matrix whole = family.information(distribution);
  Matrix part(free.size(), free.size());
  for (std::size_t j = 0; j < free.size(); ++j) {
    for (std::size_t k = 0; k < free.size(); ++k) part(j, k) = whole(free[j], free[k]);
  }
  if (!std::isfinite(arrays::sum(part.entries())) || !ModifiedCholeskySolver(part).is_definite()) {
    throw_input_error(
        "the information matrix of this distribution is infinite or singular; treat some "
        "parameters as known");
  }
  return part;
}

Matrix make_identity(std::size_t size) {
  Matrix matrix(size, size);
  for (std::size_t j = 0; j < size; ++j) matrix(j, j) = 1;
  return matrix;
}

// The derivative of a parameter with respect to its coordinate.
double compute_coordinate_derivative(Coordinate coordinate, double value) {
  if (coordinate == Coordinate::log) return value;
  return coordinate == Coordinate::reciprocal ? -square(value) : 1;
}

// The maximum of `sizes`. Infinite if `has_end` and the sequence is still increasing at its end.
double estimate_supremum(ConstSpan sizes, bool has_end) {
  if (!std::isfinite(arrays::sum(sizes))) return infinity;
  const double largest = std::ranges::max(sizes);
  const bool grows = has_end && sizes.back() == largest && largest > 1.01 * sizes[sizes.size() / 2];
  return grows ? infinity : largest;
}

}  // namespace

OutlierSensitivity::OutlierSensitivity(const Family& family, const ParameterVector& distribution,
                                       const EstimationMethod& method,
                                       std::bitset<max_parameter_count> fixed_mask)
    : family_(family),
      method_(method),
      origin_(is_location_scale(family) ? distribution[0] : 0),
      unit_(is_location_scale(family) ? distribution[1] : 1),
      distribution_(standardise_parameters(family, distribution)),
      population_(family, make_criterion(family, method, make_calibration(family, distribution_)),
                  fixed_mask),
      limit_(distribution_) {
  if (method.kind == Kind::lq && 2 * (1 - method.q) >= compute_max_tilt(family, distribution_)) {
    throw_input_error(
        "the density is unbounded at 0, and the estimates have no variance at q = {}; increase q",
        method.q);
  }
  information_ = compute_free_information(family, distribution_, get_free_indices());
  if (method.has_biased_maximum()) limit_ = require_probability_limit(distribution_);
  limit_jacobian_ = method.raw && method.has_biased_maximum()
                        ? compute_limit_jacobian()
                        : make_identity(get_free_indices().size());

  PopulationCriterion::ScoreMoments score{{}, information_, information_};
  if (method.kind != Kind::ml) score = population_.compute_score_moments(limit_, distribution_);
  const Matrix inverse = invert_matrix(score.slope);
  corrected_variance_ = compute_sandwich(inverse, score.square);
  influence_matrix_ = product(limit_jacobian_, inverse);

  const ParameterVector target = method.raw ? limit_ : distribution_;
  for (const std::size_t k : get_free_indices()) {
    const double slope =
        compute_coordinate_derivative(family.info().parameters[k].coordinate, target[k]);
    slopes_.push_back(slope * (k < 2 ? unit_ : 1));
  }
}

ParameterVector OutlierSensitivity::require_probability_limit(
    const ParameterVector& distribution) const {
  const std::optional<ParameterVector> limit = population_.find_probability_limit(distribution);
  if (!limit)
    throw_input_error("{} has no maximum near these parameter values", method_.get_title());
  return *limit;
}

Matrix OutlierSensitivity::compute_limit_jacobian() const {
  constexpr double step = 1e-3;
  const std::size_t size = get_free_indices().size();
  Matrix slope(size, size);
  for (std::size_t k = 0; k < size; ++k) {
    // A limit moves with the location. Only at 0 does the quadrature resolve a cusp there.
    if (is_location_scale(family_) && get_free_indices()[k] == 0) {
      slope(k, k) = 1;
      continue;
    }
    for (const double side : {-1.0, 1.0}) {
      Vector x = population_.to_coordinates(distribution_);
      x[k] += side * step;
      const ParameterVector distribution = population_.with_coordinates(distribution_, x);
      family_.check_parameters(distribution);
      const Vector there = population_.to_coordinates(require_probability_limit(distribution));
      for (std::size_t j = 0; j < size; ++j) slope(j, k) += side * there[j] / (2 * step);
    }
  }
  return slope;
}

ParameterVector OutlierSensitivity::get_probability_limit() const {
  ParameterVector point = method_.raw ? limit_ : distribution_;
  point[0] = origin_ + unit_ * point[0];
  point[1] *= unit_;
  return point;
}

Vector OutlierSensitivity::compute_variances() const {
  const Matrix covariance = compute_sandwich(limit_jacobian_, corrected_variance_);
  Vector variances = slopes_;
  for (std::size_t j = 0; j < slopes_.size(); ++j) variances[j] *= slopes_[j] * covariance(j, j);
  return variances;
}

Vector OutlierSensitivity::compute_efficiencies() const {
  const Matrix least = ModifiedCholeskySolver(information_).compute_inverse();
  Vector ratios(slopes_.size());
  for (std::size_t j = 0; j < ratios.size(); ++j) {
    ratios[j] = least(j, j) / corrected_variance_(j, j);
  }
  return ratios;
}

Vector OutlierSensitivity::standardise_response(ConstSpan y) const {
  Vector z(y.size());
  arrays::standardise(y, origin_, 1 / unit_, z);
  return z;
}

Matrix OutlierSensitivity::compute_scores(ConstSpan y) const {
  Matrix scores = population_.compute_scores(limit_, standardise_response(y));
  for (std::size_t i = 0; i < y.size(); ++i) {
    for (std::size_t j = 0; j < slopes_.size(); ++j) scores(i, j) /= slopes_[j];
  }
  return scores;
}

Matrix OutlierSensitivity::compute_influences(ConstSpan y) const {
  Matrix influences = product(population_.compute_scores(limit_, standardise_response(y)),
                              transpose(influence_matrix_));
  for (std::size_t i = 0; i < y.size(); ++i) {
    arrays::multiply(influences.row(i), slopes_, influences.row(i));
  }
  return influences;
}

// Quantiles of the standardised distribution, evenly spaced in log odds within +-max_log_odds.
Vector OutlierSensitivity::compute_quantile_grid(double max_log_odds, int steps) const {
  Vector log_lower;
  for (int i = 0; i <= steps; ++i) {
    log_lower.push_back(-std::log1p(std::exp(max_log_odds * (1 - 2.0 * i / steps))));
  }
  return compute_quantiles(family_, distribution_, std::move(log_lower));
}

Vector OutlierSensitivity::make_plot_grid() const {
  Vector y = compute_quantile_grid(20, 200);
  y.erase(std::unique(y.begin(), y.end()), y.end());
  for (double& value : y) value = origin_ + unit_ * value;
  return y;
}

// Sequences of y that approach each point where a score may be unbounded: the two tails first, then
// the mode and the support bounds.
std::vector<Vector> OutlierSensitivity::make_limit_sequences() const {
  const auto run = [](double anchor, double distance, double decades) {
    constexpr int steps = 1500;
    Vector y;
    for (int i = 0; i <= steps; ++i) {
      y.push_back(anchor + distance * std::pow(10, decades * i / steps));
    }
    return y;
  };
  const Interval support = family_.support(distribution_);
  if (!is_location_scale(family_) && support.low == 0) {
    const double typical = std::exp(make_calibration(family_, distribution_).log_unit);
    return {run(0, typical, -100), run(0, typical, 30)};
  }
  std::vector<Vector> runs{run(0, -1, 60), run(0, 1, 60), run(0, -1, -30), run(0, 1, -30)};
  for (const double edge : {support.low, support.high}) {
    if (std::isfinite(edge) && edge != 0) runs.push_back(run(edge, -edge, -12));
  }
  return runs;
}

OutlierSensitivity::InfluenceSuprema OutlierSensitivity::compute_suprema() const {
  const std::size_t size = slopes_.size();
  std::vector<Vector> runs = make_limit_sequences();
  runs.push_back(compute_quantile_grid(15, 3000));
  const Vector centre = method_.is_centred() && method_.q < 1
                            ? population_.compute_score_offset(limit_)
                            : Vector(size);

  InfluenceSuprema found{.sizes = Vector(size)};
  // A score redescends if its magnitude in the far tails is below 1e-3 of its maximum over the
  // central quantiles.
  Vector strongest(size);
  Vector farthest(size);
  for (std::size_t r = 0; r < runs.size(); ++r) {
    const Matrix psi = population_.compute_scores(limit_, runs[r]);
    const Matrix moves = product(psi, transpose(influence_matrix_));
    const bool is_tail = r < 2;
    const bool is_body = r + 1 == runs.size();
    const auto raise = [&](double& highest, const auto& size_on_row) {
      Vector sizes(psi.rows());
      for (std::size_t i = 0; i < sizes.size(); ++i) sizes[i] = size_on_row(i);
      highest = std::max(highest, estimate_supremum(sizes, !is_body));
    };
    Vector natural(size);
    raise(found.length, [&](std::size_t i) {
      arrays::multiply(moves.row(i), slopes_, natural);
      return std::sqrt(arrays::dot(natural, natural));
    });
    raise(found.standardised_length, [&](std::size_t i) {
      return std::sqrt(arrays::dot(moves.row(i), product(information_, moves.row(i))));
    });
    for (std::size_t j = 0; j < size; ++j) {
      raise(found.sizes[j], [&](std::size_t i) { return std::abs(moves(i, j) * slopes_[j]); });
      const auto score_magnitude = [&](std::size_t i) { return std::abs(psi(i, j) - centre[j]); };
      if (is_body) raise(strongest[j], score_magnitude);
      if (is_tail) farthest[j] += score_magnitude(psi.rows() - 1);
    }
  }
  for (std::size_t j = 0; j < size; ++j) {
    found.redescends.push_back(static_cast<double>(farthest[j] < 1e-3 * strongest[j]));
  }
  return found;
}

}  // namespace skewfit
