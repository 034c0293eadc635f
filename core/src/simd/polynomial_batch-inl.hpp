// Several polynomials evaluated at one point: each lane holds a polynomial, not a row.

#if defined(SKEWFIT_SIMD_SIDE_BY_SIDE_INL) == defined(SKEWFIT_ODD_PASS)
#ifdef SKEWFIT_SIMD_SIDE_BY_SIDE_INL
#undef SKEWFIT_SIMD_SIDE_BY_SIDE_INL
#else
#define SKEWFIT_SIMD_SIDE_BY_SIDE_INL
#endif

#include <span>

#include "base/tile.hpp"
#include "simd/lanes-inl.hpp"

SKEWFIT_TARGET_BEGIN

/// `width` polynomials of an even number of terms, at t. Their coefficients are stored by degree,
/// then by polynomial. Even and odd degrees make two chains of half the length.
template <std::size_t width, std::size_t term_count>
SKEWFIT_INLINE std::array<double, width> evaluate_polynomials(double t, const double* c) {
  constexpr hn::CappedTag<double, width> tag;
  const auto t2 = hn::Set(tag, t * t);
  std::array<double, width> values;
  SKEWFIT_UNROLL
  for (std::size_t j = 0; j < width; j += hn::MaxLanes(tag)) {
    auto even = hn::LoadU(tag, c + (term_count - 2) * width + j);
    auto odd = hn::LoadU(tag, c + (term_count - 1) * width + j);
    SKEWFIT_UNROLL
    for (std::size_t k = term_count - 2; k > 0; k -= 2) {
      even = hn::MulAdd(even, t2, hn::LoadU(tag, c + (k - 2) * width + j));
      odd = hn::MulAdd(odd, t2, hn::LoadU(tag, c + (k - 1) * width + j));
    }
    hn::StoreU(hn::MulAdd(odd, hn::Set(tag, t), even), tag, &values[j]);
  }
  return values;
}

/// A polynomial for each row, at that row's t. Each is taken as four side by side in t^4, and only
/// the step that joins those has rows in its lanes.
template <std::size_t term_count>
SKEWFIT_INLINE void evaluate_row_polynomials(const TileBuffer& t, std::span<const double* const> c,
                                             TileBuffer& out) {
  constexpr std::size_t width = 4;
  for (std::size_t i = 0; i < c.size(); i += Lanes::size) {
    const Lanes t2 = load(&t[i]) * load(&t[i]);
    store(t2 * t2, &out[i]);
  }

  constexpr hn::CappedTag<double, width> row_tag;
  alignas(64) std::array<double, width * tile_rows> parts;
  for (std::size_t row = 0; row < c.size(); ++row) {
    const auto t4 = hn::Set(row_tag, out[row]);
    SKEWFIT_UNROLL
    for (std::size_t j = 0; j < width; j += hn::MaxLanes(row_tag)) {
      auto sum = hn::LoadU(row_tag, c[row] + term_count - width + j);
      SKEWFIT_UNROLL
      for (std::size_t k = term_count - width; k > 0; k -= width) {
        sum = hn::MulAdd(sum, t4, hn::LoadU(row_tag, c[row] + k - width + j));
      }
      hn::Store(sum, row_tag, &parts[width * row + j]);
    }
  }

  for (std::size_t i = 0; i < c.size(); i += register_size) {
    Register q0, q1, q2, q3;
    hn::LoadInterleaved4(Tag(), &parts[width * i], q0, q1, q2, q3);
    const Register x = hn::Load(Tag(), &t[i]);
    hn::Store(hn::MulAdd(hn::MulAdd(q3, x, q2), hn::Mul(x, x), hn::MulAdd(q1, x, q0)), Tag(),
              &out[i]);
  }
}

SKEWFIT_TARGET_END

#endif
