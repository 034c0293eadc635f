// Above p = 1.5 the geometric Tweedie distribution is a positive mixture of exponentials in t. The
// rate 1 + rho e^x has the weight k(x) e^x dx, where
//
//   k(x) = s sin(pi s) / (2 pi (cosh(s x) - sign(c) cos(pi s))),
//
// and for c > 0 a pole adds the rate 1 - rho. Sums run over v = x + u, by the trapezoid rule.

#if defined(SKEWFIT_FAMILY_TWEEDIE_MIXTURE_INL) == defined(SKEWFIT_ODD_PASS)
#ifdef SKEWFIT_FAMILY_TWEEDIE_MIXTURE_INL
#undef SKEWFIT_FAMILY_TWEEDIE_MIXTURE_INL
#else
#define SKEWFIT_FAMILY_TWEEDIE_MIXTURE_INL
#endif

#include <algorithm>
#include <cmath>
#include <numbers>

#include "simd/elementary-inl.hpp"

SKEWFIT_TARGET_BEGIN

/// k(x). P is the power's number type, and the result has it too unless x brings more variables.
template <class P>
class MixingWeight {
  using Constant = decltype(square(std::declval<P>()));

 public:
  /// exp(-e^v) vanishes past this.
  static constexpr double max_v = 3.8;

  SKEWFIT_NOINLINE MixingWeight(const P& p, bool positive_c) {
    constexpr double pi = std::numbers::pi;
    const double power = first_lane(value_of(p));
    s_ = (power < 2 ? 2 - p : p - 2) / (p - 1);
    const Constant half_rest = 0.5 * pi * (1 - s_);
    const Constant half_sinc = sinc(0.5 * pi * s_);
    const Constant half_cosine = half_rest * sinc(half_rest);
    top_ = half_sinc * half_cosine;
    floor_ = square(positive_c ? pi * half_sinc : 2 * half_cosine / s_);
    // For c < 0, k has poles at a distance of pi / (p - 2).
    step_ = positive_c || power < 4 ? 0.25 : 0.5 / (power - 2);
  }

  double step() const { return step_; }
  double s() const { return first_lane(value_of(s_)); }

  /// k(x) exp(log_factor), which may be in range where the two are not.
  SKEWFIT_INLINE auto operator()(const auto& x, const Lanes& log_factor) const {
    const auto decay = s_ * abs(x);
    const auto rise = abs(x) * expm1_ratio(-decay);  // (1 - exp(-decay)) / s
    return top_ * exp(log_factor - decay) / (square(rise) + (1 - s_ * rise) * floor_);
  }

 private:
  // sin(x) / x for |x| <= pi / 2
  static Constant sinc(const Constant& x) {
    const Constant x2 = square(x);
    Constant sum = 1 - x2 * (1.0 / (22 * 23));
    for (int k = 20; k > 0; k -= 2) sum = 1 - x2 * sum * (1.0 / (k * (k + 1)));
    return sum;
  }

  Constant s_;
  Constant top_;
  Constant floor_;
  double step_;
};

/// The trapezoid sum of term(v) from `high` down to `low` or a little further.
SKEWFIT_INLINE auto sum_over_v(double low, double high, double step, const auto& term) {
  const auto count = static_cast<std::size_t>((high - low) / step);
  auto sum = term(high - step * lane_indices());
  for (std::size_t i = Lanes::size; i <= count; i += Lanes::size) {
    sum = sum + term(high - step * (lane_indices() + static_cast<double>(i)));
  }
  return sum * step;
}

SKEWFIT_TARGET_END

#endif
