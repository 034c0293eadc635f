// Johnson's SU distribution, johnsonsu(loc, scale, a, b): a + b asinh(z) is standard normal, so
//
//   f(z) = b phi(a + b asinh(z)) / sqrt(1 + z^2).
//
// A positive a lengthens the left tail, and a small b both tails. Every moment exists. It nears the
// normal distribution as b grows, and a lognormal one as |a| does.
//
// Source: Johnson (1949). SciPy's johnsonsu has the same parameters.

#include <algorithm>
#include <cmath>
#include <numbers>

#define SKEWFIT_DISPATCHED_FILE "family/distributions/johnsonsu.cpp"
#include "simd/dispatch.hpp"
// Only after dispatch.hpp:
#include "family/standard_kernel-inl.hpp"
#include "numeric/normal-inl.hpp"

SKEWFIT_TARGET_BEGIN
namespace {

struct JohnsonSuDistribution {
  static constexpr std::array parameters{
      loc_parameter, scale_parameter,
      ParameterInfo{.name = "a",
                    .description = "asymmetry: above 0 the left tail is the longer",
                    .search_range = {-5, 5},
                    .low_limit_description = "nearly a shifted lognormal distribution",
                    .high_limit_description = "nearly a mirrored lognormal distribution",
                    .max_step = 1},
      ParameterInfo{.name = "b",
                    .description = "tail weight: the smaller, the heavier",
                    .coordinate = Coordinate::log,
                    .domain = positive_domain,
                    .search_range = {0.3, 30},
                    .high_limit_description = "nearly the normal distribution",
                    .max_step = 1}};
  static constexpr FamilyInfo info{
      .name = "johnsonsu", .title = "Johnson SU", .parameters = parameters};

  template <class A, class B, class L>
  struct Shapes {
    A a;
    B b;
    L log_height;
  };

  template <class A, class B>
  SKEWFIT_INLINE static auto constants(const A& a, const B& b) {
    auto log_height = log(b) + (std::numbers::ln2 - 0.5 * std::log(2 * std::numbers::pi));
    return Shapes<A, B, decltype(log_height)>{a, b, log_height};
  }

  // sqrt(1 + z^2) is cosh(asinh(z)), whose logarithm does not overflow.
  SKEWFIT_INLINE static auto log_density(const auto& z, const auto& shapes) {
    const auto s = asinh(z);
    return shapes.log_height - 0.5 * square(shapes.a + shapes.b * s) - log_add_exp(s, -s);
  }

  SKEWFIT_INLINE static LogTails<Lanes> log_tails(const Lanes& z, const auto& shapes) {
    return normal_log_tails(shapes.a + shapes.b * asinh(z));
  }

  SKEWFIT_INLINE static Lanes quantile(const LogTails<Lanes>& at, const auto& shapes) {
    const Lanes s = (normal_quantile(at) - shapes.a) / shapes.b;
    return 0.5 * (expm1(s) - expm1(-s));
  }
};

class JohnsonSu final : public StandardFamily<JohnsonSuDistribution> {
 public:
  Moments moments(const ParameterVector& point) const override {
    const double shift = point[2] / point[3];
    const double excess = std::expm1(1 / square(point[3]));
    const double w = 1 + excess;
    const double spread = w * std::cosh(2 * shift) + 1;
    const double third =
        -std::sqrt(w * excess / 2) * (w * (w + 2) * std::sinh(3 * shift) + 3 * std::sinh(shift));
    const double fourth = w * w * (w * w * (w * w + 2 * w + 3) - 3) * std::cosh(4 * shift) +
                          4 * w * w * (w + 2) * std::cosh(2 * shift) + 3 * (2 * w + 1);
    return {.mean = point[0] - point[1] * std::sqrt(w) * std::sinh(shift),
            .variance = square(point[1]) * excess * spread / 2,
            .skewness = third / std::pow(spread, 1.5),
            .excess_kurtosis = fourth / (2 * square(spread)) - 3};
  }

  std::vector<ParameterVector> get_starting_values(
      const ResidualMoments& residual_moments) const override {
    const double clamped_skewness = std::clamp(-residual_moments.skewness, -1.0, 1.0);
    return {{0, 1, clamped_skewness / 2, 1.5}, {0, 1, 0, 0.4}, {0, 1, 3, 2}, {0, 1, -3, 2}};
  }
};

}  // namespace
SKEWFIT_TARGET_END

SKEWFIT_DEFINE_FAMILY(johnsonsu, JohnsonSu)
