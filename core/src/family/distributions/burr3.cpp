// The Burr type III distribution, burr3(a, b, scale), also called Dagum's or the inverse Burr
// distribution. With z = y / scale,
//
//   F(z) = (1 + z^-a)^-b,   f(z) = a b z^(-a - 1) (1 + z^-a)^(-b - 1).
//
// The right tail has index a, and the density starts like z^(a b - 1). b = 1 is the log-logistic
// distribution. SciPy's burr has c = a and d = b.

#include <algorithm>
#include <cmath>

#include "family/distributions/positive.hpp"
#include "family/distributions/symmetric_matrix.hpp"
#include "numeric/special.hpp"

#define SKEWFIT_DISPATCHED_FILE "family/distributions/burr3.cpp"
#include "simd/dispatch.hpp"
// Only after dispatch.hpp:
#include "family/standard_kernel-inl.hpp"
#include "numeric/incomplete-inl.hpp"

SKEWFIT_TARGET_BEGIN
namespace {

struct Burr3Distribution {
  static constexpr std::array parameters{
      make_positive_shape("a", "index of the right tail: moments exist below this order",
                          {1e-3, 1e5}, "",
                          "nearly a power-function distribution bounded by the scale"),
      make_positive_shape("b", "asymmetry of log y: above 1 its right tail is the longer",
                          {1e-5, 1e6}, "nearly a power-function distribution bounded by the scale",
                          "nearly the Frechet distribution"),
      scale_parameter};
  static constexpr FamilyInfo info{.name = "burr3",
                                   .title = "Burr III",
                                   .equivariance = Equivariance::scale,
                                   .parameters = parameters};

  template <class A, class B, class Norm>
  struct Shapes {
    A a;
    B b;
    Lanes log_b;
    Norm log_ab;
  };

  template <Number A, Number B>
  SKEWFIT_INLINE static auto constants(const A& a, const B& b) {
    const auto log_b = log(b);
    auto log_ab = log(a) + log_b;
    return Shapes<A, B, decltype(log_ab)>{a, b, value_of(log_b), log_ab};
  }

  SKEWFIT_INLINE static auto log_density(const auto& z, const auto& shapes) {
    const auto logistic = logistic_log_tails(shapes.a * z.log);
    const auto l = shapes.log_ab - z.log + logistic.upper + shapes.b * logistic.lower;
    return with_limit_at_zero(l, z, value_of(shapes.a) * value_of(shapes.b) - 1,
                              value_of(shapes.log_ab));
  }

  // -log F = b log(1 + z^-a) is a standard exponential, which falls as z rises.
  SKEWFIT_INLINE static LogTails<Lanes> log_tails(const auto& z, const auto& shapes) {
    const Lanes w = -shapes.a * z.log;
    const Lanes s = softplus(w);
    const auto tails =
        exponential_log_tails({shapes.b * s, shapes.log_b + select(w < -40, w, log(s))});
    return {tails.upper, tails.lower};
  }

  // z^-a = expm1(s), where s = -log F / b.
  SKEWFIT_INLINE static Lanes quantile(const LogTails<Lanes>& at, const auto& shapes) {
    const Lanes s = -at.lower / shapes.b;
    Lanes w = select(s > 40, s, log(expm1(s)));
    const Mask underflows = min(s, -at.lower) < 1e-290;
    if (any(underflows)) [[unlikely]] {
      const Lanes log_s = exponential_quantile({at.upper, at.lower}).log - shapes.log_b;
      w = select(underflows & (log_s < -40), log_s, w);
    }
    return exp(-w / shapes.a);
  }
};

class Burr3 final : public StandardFamily<Burr3Distribution> {
 public:
  // E z^r = Gamma(b + r / a) Gamma(1 - r / a) / Gamma(b)
  Moments moments(const ParameterVector& point) const override {
    return compute_moments_from_raw(*this, point, [&](int r) {
      const double s = r / point[0];
      if (s >= 1) return infinity;
      return skewfit::log_gamma_ratio(s, 1 / point[1]) + s * std::log(point[1]) +
             skewfit::log_gamma_ratio(-s, 1);
    });
  }

  double entropy(const ParameterVector& point) const override {
    const double a = point[0];
    const double b = point[1];
    return std::log(point[2] / (a * b)) + 1 + 1 / b + (1 + 1 / a) * (digamma(b) - digamma(1));
  }

  Matrix information(const ParameterVector& point) const override {
    const double a = point[0];
    const double b = point[1];
    const double d = digamma(b + 1) - digamma(2);
    const double b_ratio = b / (b + 2);
    return make_symmetric_matrix(3, {1 + b_ratio * (d * d + trigamma(b + 1) + trigamma(2)),  //
                                     (1 - b * d) / (b + 1), 1,                               //
                                     -a * b_ratio * d, a * b / (b + 1), a * a * b_ratio});
  }

  // The variance of log y is (trigamma(b) + trigamma(1)) / a^2.
  std::vector<ParameterVector> get_starting_values(
      const ResidualMoments& residual_moments) const override {
    const auto [low, high] = info().parameters[0].search_range;
    const double clamped_skewness = std::clamp(residual_moments.skewness, -1.5, 1.0);
    std::vector<ParameterVector> points;
    for (const double b : {std::exp(1.1 * clamped_skewness), 0.05, 20.0, 1e-3}) {
      points.push_back(
          {std::clamp(std::sqrt(trigamma(b) + trigamma(1)) / residual_moments.sd, low, high), b,
           1});
    }
    return points;
  }
};

}  // namespace
SKEWFIT_TARGET_END

SKEWFIT_DEFINE_FAMILY(burr3, Burr3)
