// Half the unit deviance over the dispersion, which is the exponent of the saddle-point density:
//
//   G = g(l) / psi,   g(l) = (expm1(l) - X(b, l)) / (p - 1) = (e^l X(1 - p, l) - expm1(l)) / b.
//
// The first form serves from p = 1.5 up and the second below. Near l = 0 both cancel, and g is
// taken from its Taylor series.

#if defined(SKEWFIT_FAMILY_TWEEDIE_DEVIANCE_INL) == defined(SKEWFIT_ODD_PASS)
#ifdef SKEWFIT_FAMILY_TWEEDIE_DEVIANCE_INL
#undef SKEWFIT_FAMILY_TWEEDIE_DEVIANCE_INL
#else
#define SKEWFIT_FAMILY_TWEEDIE_DEVIANCE_INL
#endif

#include <algorithm>
#include <cmath>

#include "family/tweedie/batch-inl.hpp"
#include "family/tweedie/expansion.hpp"

SKEWFIT_TARGET_BEGIN

/// G = g * weight. Where g would overflow, a common factor moves from the rest to the weight.
template <class G>
struct ScaledDeviance {
  G g;
  Lanes ratio;
  Lanes excess;
  Lanes weight;
};

class Deviance {
 public:
  explicit Deviance(double power)
      : power_(power),
        series_radius_(0.5 / std::max(1.0, std::abs(2 - power))),
        series_(tweedie::divided_difference_series<15>(2 - power)) {}

  /// `p` is the power, on Lanes or as a jet.
  template <class P>
  SKEWFIT_INLINE auto operator()(RelativeSize size, const Psi& psi, const P& p) const {
    constexpr double largest_exponent = 600;
    const Lanes l = size.log;
    const bool low = power_ < 1.5;
    const auto c = (low ? 1 : 2) - p;
    auto x = l * expm1_ratio(c * l);
    Lanes weight = psi.inverse;

    const Lanes shift = max(l, (2 - power_) * l) - largest_exponent;
    if (const Mask huge = shift > 0; any(huge)) [[unlikely]] {
      weight = select(huge, exp(shift - psi.log), weight);
      size.ratio = select(huge, exp(l - shift), size.ratio);
      size.excess = select(huge, size.ratio - exp(-shift), size.excess);
      if (!low) x = select(huge, select(l < 0, exp(c * l - shift) / c, 0), x);
    }

    const auto numerator = low ? size.ratio * x - size.excess : size.excess - x;
    const auto denominator = low ? 2 - p : p - 1;
    const Lanes accurate =
        select(abs(l) < series_radius_, l * l * polynomial(l, series_) * value_of(denominator),
               value_of(numerator));
    const auto g = with_value(numerator, accurate) * reciprocal(denominator);
    return ScaledDeviance<std::remove_const_t<decltype(g)>>{g, size.ratio, size.excess, weight};
  }

 private:
  double power_;
  double series_radius_;
  std::array<double, 15> series_;
};

SKEWFIT_TARGET_END

#endif
