#include "formula/polynomial.hpp"

#include <algorithm>
#include <cmath>

namespace skewfit::notation {
namespace {

template <class Summand>
double sum_over_rows(std::size_t rows, ConstSpan counts, Summand summand) {
  double sum = 0;
  for (std::size_t i = 0; i < rows; ++i) sum += (counts.empty() ? 1 : counts[i]) * summand(i);
  return sum;
}

// Holds the two latest polynomials at each x.
struct Recurrence {
  ConstSpan x;
  Vector current;
  Vector previous;

  Recurrence(ConstSpan points, double first_norm)
      : x(points), current(x.size(), 1 / first_norm), previous(x.size()) {}

  void raise_degree(double centre, double last_norm) {
    for (std::size_t i = 0; i < x.size(); ++i) {
      previous[i] = (x[i] - centre) * current[i] - last_norm * previous[i];
    }
    previous.swap(current);
  }

  void normalise(double norm) {
    for (double& value : current) value /= norm;
  }
};

}  // namespace

OrthogonalPolynomials OrthogonalPolynomials::from_data(ConstSpan x, ConstSpan counts,
                                                       std::size_t degree) {
  const auto sum = [&](auto summand) { return sum_over_rows(x.size(), counts, summand); };
  OrthogonalPolynomials polynomials;
  polynomials.norms.push_back(std::sqrt(sum([](std::size_t) { return 1.0; })));
  Recurrence q(x, polynomials.norms.front());
  // A power of 2 near the range of x keeps the squares from overflowing, and scaling by it is
  // exact.
  const auto [low, high] = std::ranges::minmax(x);
  const double unit = std::exp2(std::logb(high - low));
  // Each centre is accumulated as an increment to the previous one, to avoid cancellation when the
  // mean is large relative to the range, as for dates.
  double centre = x.front();
  for (std::size_t j = 0; j < degree; ++j) {
    centre += sum([&](std::size_t i) { return (x[i] - centre) * square(q.current[i]); });
    polynomials.centres.push_back(centre);
    q.raise_degree(centre, polynomials.norms.back());
    polynomials.norms.push_back(
        unit * std::sqrt(sum([&](std::size_t i) { return square(q.current[i] / unit); })));
    q.normalise(polynomials.norms.back());
  }
  return polynomials;
}

bool OrthogonalPolynomials::is_valid(std::size_t degree) const {
  return centres.size() == degree && norms.size() == degree + 1 &&
         std::ranges::all_of(centres, [](double x) { return std::isfinite(x); }) &&
         std::ranges::all_of(norms, [](double x) { return std::isfinite(x) && x > 0; });
}

std::vector<Vector> OrthogonalPolynomials::evaluate_basis(ConstSpan x) const {
  std::vector<Vector> columns;
  Recurrence q(x, norms.front());
  for (std::size_t j = 0; j < centres.size(); ++j) {
    q.raise_degree(centres[j], norms[j]);
    q.normalise(norms[j + 1]);
    columns.push_back(q.current);
  }
  return columns;
}

std::vector<Vector> compute_powers(ConstSpan x, std::size_t degree) {
  std::vector<Vector> columns(degree, Vector(x.begin(), x.end()));
  for (std::size_t j = 1; j < degree; ++j) {
    for (std::size_t i = 0; i < x.size(); ++i) columns[j][i] *= columns[j - 1][i];
  }
  return columns;
}

bool has_more_distinct_values(ConstSpan x, ConstSpan counts, std::size_t threshold) {
  Vector seen;
  for (std::size_t i = 0; i < x.size() && seen.size() <= threshold; ++i) {
    const bool occurs = counts.empty() || counts[i] > 0;
    if (occurs && std::ranges::count(seen, x[i]) == 0) seen.push_back(x[i]);
  }
  return seen.size() > threshold;
}

}  // namespace skewfit::notation
