#include "linalg/lu_decomposition.hpp"

#include <algorithm>
#include <cmath>

#include "simd/arrays.hpp"

namespace skewfit {

LuDecomposition::LuDecomposition(Matrix square) : factors_(std::move(square)) {
  Matrix& a = factors_;
  for (std::size_t k = 0; k < a.rows(); ++k) {
    std::size_t pivot = k;
    for (std::size_t i = k + 1; i < a.rows(); ++i) {
      if (std::abs(a(i, k)) > std::abs(a(pivot, k))) pivot = i;
    }
    pivots_.push_back(pivot);
    if (pivot != k) std::ranges::swap_ranges(a.row(k), a.row(pivot));
    for (std::size_t i = k + 1; i < a.rows(); ++i) {
      a(i, k) /= a(k, k);
      if (a(i, k) == 0) continue;
      arrays::add_multiple(-a(i, k), a.row(k).subspan(k + 1), a.row(i).subspan(k + 1));
    }
  }
}

Vector LuDecomposition::solve(Vector b) const {
  for (std::size_t i = 0; i < b.size(); ++i) {
    std::swap(b[i], b[pivots_[i]]);
    b[i] -= arrays::dot(factors_.row(i).first(i), ConstSpan(b).first(i));
  }
  for (std::size_t i = b.size(); i-- > 0;) {
    b[i] -= arrays::dot(factors_.row(i).subspan(i + 1), ConstSpan(b).subspan(i + 1));
    b[i] /= factors_(i, i);
  }
  return b;
}

}  // namespace skewfit
