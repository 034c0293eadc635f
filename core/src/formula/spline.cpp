#include "formula/spline.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "skewfit/matrix.hpp"

namespace skewfit::notation {
namespace {

constexpr std::size_t order = 4;  // cubic

// The B-splines on some knots, with each boundary knot taken four times.
class BSplines {
 public:
  explicit BSplines(const NaturalSplines& splines)
      : knots_(order, splines.boundary.low),
        unit_(std::exp2(std::logb(splines.boundary.high - splines.boundary.low))) {
    for (const double knot : splines.knots) knots_.push_back(knot);
    knots_.resize(knots_.size() + order, splines.boundary.high);
  }

  std::size_t size() const { return knots_.size() - order; }

  // The first of the four B-splines that can be non-zero just above x.
  std::size_t find_first_nonzero(double x) const {
    const ConstSpan interior = ConstSpan(knots_).subspan(order, size() - order);
    return std::ranges::upper_bound(interior, x) - interior.begin();
  }

  // Derivatives are per this power of 2 near the range, so that they neither overflow nor
  // underflow.
  double get_unit() const { return unit_; }

  // A derivative of those four, by de Boor's recurrence, whose last steps differentiate.
  std::array<double, order> evaluate_derivative(std::size_t derivative_order, std::size_t first,
                                                double x) const {
    std::array<double, order> b = {1};
    for (std::size_t degree = 1; degree < order; ++degree) {
      const bool differentiates = degree + derivative_order >= order;
      const auto slope = static_cast<double>(degree) * unit_;
      double carried = 0;
      for (std::size_t r = 0; r < degree; ++r) {
        const double left = knots_[first + order + r - degree];
        const double right = knots_[first + order + r];
        const double ratio = b[r] / (right - left);
        b[r] = carried + ratio * (differentiates ? -slope : right - x);
        carried = ratio * (differentiates ? slope : x - left);
      }
      b[degree] = carried;
    }
    return b;
  }

 private:
  Vector knots_;
  double unit_;
};

// The Householder vector, of unit length, that zeroes `x` after index `pivot`.
Vector make_householder_vector(Vector x, std::size_t pivot) {
  const auto length = [&] {
    return std::accumulate(x.begin(), x.end(), 0.0,
                           [](double a, double b) { return std::hypot(a, b); });
  };
  std::fill_n(x.begin(), pivot, 0.0);
  x[pivot] += x[pivot] < 0 ? -length() : length();
  const double scale = length();
  for (double& entry : x) entry /= scale;
  return x;
}

void apply_reflection(const Vector& normal, Vector& x) {
  const double projection = std::inner_product(normal.begin(), normal.end(), x.begin(), 0.0);
  for (std::size_t i = 0; i < x.size(); ++i) x[i] -= 2 * projection * normal[i];
}

// Row k holds the weight of B-spline k in each natural spline. The first B-spline is left out, for
// the intercept. Of the rest, the combinations with zero second derivative at both boundary knots
// are the trailing columns of Q in a QR factorisation of those two constraints. Any such basis
// gives the same fit; these reflections give R's.
Matrix compute_natural_weights(const BSplines& b_splines, Interval boundary) {
  const auto compute_second_derivatives = [&](double x) {
    const std::size_t first = b_splines.find_first_nonzero(x);
    Vector all(b_splines.size());
    std::ranges::copy(b_splines.evaluate_derivative(2, first, x), all.begin() + first);
    return Vector(all.begin() + 1, all.end());
  };
  const Vector low = make_householder_vector(compute_second_derivatives(boundary.low), 0);
  Vector constraint = compute_second_derivatives(boundary.high);
  apply_reflection(low, constraint);
  const Vector high = make_householder_vector(std::move(constraint), 1);

  Matrix weights(b_splines.size(), b_splines.size() - 3);
  for (std::size_t k = 1; k < b_splines.size(); ++k) {
    Vector row(weights.columns() + 2);
    row[k - 1] = 1;
    apply_reflection(low, row);
    apply_reflection(high, row);
    for (std::size_t j = 0; j < weights.columns(); ++j) weights(k, j) = row[j + 2];
  }
  return weights;
}

using WeightedValue = std::pair<double, double>;  // a value and its count

// A request for the value at a rank, counted from 0, in a sample with repeats.
struct RankRequest {
  double rank;
  double* value;
};

// Weighted multiple quickselect for `requests`, sorted by rank. Skips any half of the sample that
// contains no requested rank.
void select_ranks(std::span<WeightedValue> sample, double count_below,
                  std::span<const RankRequest> requests) {
  if (requests.empty()) return;
  if (sample.size() == 1) {
    for (const RankRequest& request : requests) *request.value = sample.front().first;
    return;
  }
  const std::size_t half = sample.size() / 2;
  std::ranges::nth_element(sample, sample.begin() + half, {}, &WeightedValue::first);
  double middle = count_below;
  for (const WeightedValue& item : sample.first(half)) middle += item.second;
  const auto upper = std::ranges::lower_bound(requests, middle, {}, &RankRequest::rank);
  select_ranks(sample.first(half), count_below, {requests.begin(), upper});
  select_ranks(sample.subspan(half), middle, {upper, requests.end()});
}

}  // namespace

Interval NaturalSplines::compute_range(ConstSpan x, ConstSpan counts) {
  Interval range{infinity, -infinity};
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (!counts.empty() && counts[i] <= 0) continue;
    range = {std::min(range.low, x[i]), std::max(range.high, x[i])};
  }
  return range;
}

Vector NaturalSplines::compute_quantile_knots(ConstSpan x, ConstSpan counts, Interval boundary,
                                              std::size_t quantile_count) {
  std::vector<WeightedValue> sample;
  sample.reserve(x.size());
  double total = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double count = counts.empty() ? 1 : counts[i];
    if (count <= 0 || !boundary.contains(x[i])) continue;
    sample.emplace_back(x[i], count);
    total += count;
  }
  Vector quantiles(quantile_count, not_a_number);
  if (sample.empty()) return quantiles;

  const auto rank = [&](std::size_t k) { return (total - 1) * (k + 1.0) / (quantile_count + 1.0); };
  Vector above(quantile_count);
  std::vector<RankRequest> requests;
  for (std::size_t k = 0; k < quantile_count; ++k) {
    requests.push_back({std::floor(rank(k)), &quantiles[k]});
    requests.push_back({std::ceil(rank(k)), &above[k]});
  }
  std::ranges::sort(requests, {}, &RankRequest::rank);
  select_ranks(sample, 0, requests);
  for (std::size_t k = 0; k < quantile_count; ++k) {
    quantiles[k] = std::lerp(quantiles[k], above[k], rank(k) - std::floor(rank(k)));
  }
  return quantiles;
}

Vector NaturalSplines::choose_knots(ConstSpan x, ConstSpan counts, Interval boundary,
                                    std::size_t knot_count) {
  const NaturalSplines splines{boundary, compute_quantile_knots(x, counts, boundary, knot_count)};
  // A knot of multiplicity 3 leaves a corner, and one of multiplicity 4 a jump.
  bool is_smooth = splines.is_valid(knot_count + 1);
  for (std::size_t k = 2; k < knot_count; ++k) is_smooth &= splines.knots[k - 2] < splines.knots[k];
  if (is_smooth) return splines.knots;

  Vector distinct;
  for (std::size_t i = 0; i < x.size(); ++i) {
    if ((counts.empty() || counts[i] > 0) && boundary.contains(x[i])) distinct.push_back(x[i]);
  }
  std::ranges::sort(distinct);
  distinct.erase(std::ranges::unique(distinct).begin(), distinct.end());
  const bool has_enough_values = distinct.size() >= knot_count + 2;
  return has_enough_values ? compute_quantile_knots(distinct, {}, boundary, knot_count)
                           : splines.knots;
}

bool NaturalSplines::is_valid(std::size_t df) const {
  const auto is_inside = [&](double knot) { return boundary.low < knot && knot < boundary.high; };
  return knots.size() + 1 == df && boundary.low < boundary.high &&
         std::isfinite(boundary.high - boundary.low) && std::ranges::all_of(knots, is_inside) &&
         std::ranges::is_sorted(knots);
}

std::vector<Vector> NaturalSplines::evaluate_basis(ConstSpan x) const {
  const BSplines b_splines(*this);
  const Matrix weights = compute_natural_weights(b_splines, boundary);
  std::vector<Vector> columns(weights.columns());
  for (Vector& column : columns) column.resize(x.size());

  for (std::size_t i = 0; i < x.size(); ++i) {
    const double clamped = std::clamp(x[i], boundary.low, boundary.high);
    const std::size_t first = b_splines.find_first_nonzero(clamped);
    std::array<double, order> b = b_splines.evaluate_derivative(0, first, clamped);
    if (clamped != x[i]) {
      const std::array<double, order> slopes = b_splines.evaluate_derivative(1, first, clamped);
      const double distance = (x[i] - clamped) / b_splines.get_unit();
      for (std::size_t r = 0; r < order; ++r) b[r] += distance * slopes[r];
    }
    for (std::size_t j = 0; j < columns.size(); ++j) {
      double value = 0;
      for (std::size_t r = 0; r < order; ++r) value += b[r] * weights(first + r, j);
      columns[j][i] = value;
    }
  }
  return columns;
}

}  // namespace skewfit::notation
