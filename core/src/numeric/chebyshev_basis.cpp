#include "numeric/chebyshev_basis.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#define SKEWFIT_DISPATCHED_FILE "numeric/chebyshev_basis.cpp"
#include "simd/dispatch.hpp"
// Only after dispatch.hpp:
#include "simd/lanes-inl.hpp"

SKEWFIT_TARGET_BEGIN
namespace {

using chebyshev::node_count;

// The sum of x[i] times row i of a square matrix.
chebyshev::Coefficients combine_rows(const double* matrix, const double* x) {
  chebyshev::Coefficients out;
  for (std::size_t k = 0; k < node_count; k += Lanes::size) {
    Lanes sum = 0;
    for (std::size_t i = node_count; i-- > 0;) sum += x[i] * load(matrix + i * node_count + k);
    store(sum, &out[k]);
  }
  return out;
}

}  // namespace
SKEWFIT_TARGET_END

#if SKEWFIT_ONCE
namespace skewfit {

SKEWFIT_EXPORT(combine_rows);

namespace chebyshev {
namespace {

constexpr std::size_t n = node_count;

struct Transforms {
  Coefficients nodes{};
  std::array<double, n * n> to_series{};     // row i: the weights of the value at node i
  std::array<double, n * n> to_monomials{};  // row k: the polynomial T_k

  Transforms() {
    for (std::size_t i = 0; i < n; ++i) {
      const long double angle = std::numbers::pi_v<long double> * (i + 0.5L) / n;
      nodes[i] = static_cast<double>(std::cos(angle));
      for (std::size_t k = 0; k < n; ++k) {
        to_series[i * n + k] = static_cast<double>(std::cos(k * angle) * (k == 0 ? 1 : 2) / n);
      }
    }
    to_monomials[0] = to_monomials[n + 1] = 1;
    for (std::size_t k = 2; k < n; ++k) {
      for (std::size_t j = 0; j <= k; ++j) {
        to_monomials[k * n + j] =
            (j > 0 ? 2 * to_monomials[(k - 1) * n + j - 1] : 0) - to_monomials[(k - 2) * n + j];
      }
    }
  }
};

const Transforms& get_transforms() {
  static const Transforms instance;
  return instance;
}

}  // namespace

const Coefficients& get_nodes() { return get_transforms().nodes; }

Coefficients compute_series(const double* values) {
  return SKEWFIT_DISPATCH(combine_rows)(get_transforms().to_series.data(), values);
}

// The last term alone would miss an even or an odd function.
double estimate_truncation_error(const Coefficients& series) {
  return std::abs(series[n - 1]) + 0.2 * std::abs(series[n - 2]);
}

double compute_error_scale(ConstSpan values) {
  const double smallest = std::ranges::min(values, {}, [](double v) { return std::abs(v); });
  return std::max(1.0, std::abs(smallest));
}

Coefficients convert_to_monomials(const double* series) {
  return SKEWFIT_DISPATCH(combine_rows)(get_transforms().to_monomials.data(), series);
}

}  // namespace chebyshev
}  // namespace skewfit
#endif
