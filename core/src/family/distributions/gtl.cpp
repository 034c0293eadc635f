// The Generalized Tukey Lambda distribution, gtl(loc, scale, alpha, delta), is defined by its
// quantiles:
//
//   z = Q(u) = (u^l1 - 1) / l1 - ((1 - u)^l2 - 1) / l2,   l1 = alpha - delta,   l2 = alpha + delta,
//   f(z) = 1 / (u^(l1 - 1) + (1 - u)^(l2 - 1)).
//
// l1 shapes the left tail and l2 the right. A tail with lambda < 0 is heavy, with index -1/lambda;
// one with lambda > 0 ends at a distance of 1/lambda. (0, 0) is the logistic distribution, (1, 0)
// the uniform, and (0.1436, 0) is within 0.0003 of a normal CDF.
//
// Sources: Freimer, Mudholkar, Kollia and Lin (1988); Vijverberg and Hasebe (2015).
// R's gld has the same distribution as type "fkml", with lambda = (loc, 1 / scale, l1, l2).

#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "family/density_power_formula.hpp"
#include "family/distributions/gtl_integrals.hpp"

#define SKEWFIT_DISPATCHED_FILE "family/distributions/gtl.cpp"
#include "simd/dispatch.hpp"
// Only after dispatch.hpp:
#include "family/standard_kernel-inl.hpp"

SKEWFIT_TARGET_BEGIN
namespace {

struct GtlDistribution {
  static constexpr std::array parameters{
      loc_parameter, scale_parameter,
      ParameterInfo{.name = "alpha",
                    .description = "tail weight: below 0 heavy, above 0 bounded",
                    .max_step = 0.25},
      ParameterInfo{.name = "delta",
                    .description = "asymmetry: above 0 the left tail is the longer",
                    .max_step = 0.25}};

  // At a lambda of 1 the density no longer vanishes at the end of the support, and the
  // likelihood has a maximum on every extreme observation.
  static constexpr std::array constraints{
      SearchConstraint{
          {0, 0, 1, -1}, 0.95, "the left tail is as short as allowed (lambda1 = 0.95)"},
      SearchConstraint{
          {0, 0, 1, 1}, 0.95, "the right tail is as short as allowed (lambda2 = 0.95)"},
      SearchConstraint{{0, 0, -1, 1}, 10, "the left tail is as heavy as allowed (lambda1 = -10)"},
      SearchConstraint{
          {0, 0, -1, -1}, 10, "the right tail is as heavy as allowed (lambda2 = -10)"}};

  static constexpr FamilyInfo info{.name = "gtl",
                                   .title = "Generalized Tukey Lambda",
                                   .parameters = parameters,
                                   .constraints = constraints};

  template <class T>
  struct Lambdas {
    T left;
    T right;
    Lanes median;
  };

  SKEWFIT_INLINE static auto constants(const auto& alpha, const auto& delta) {
    const auto left = alpha - delta;
    const auto right = alpha + delta;
    const Lanes half = -std::numbers::ln2;
    return Lambdas<decltype(alpha - delta)>{
        left, right, box_cox(value_of(left), half) - box_cox(value_of(right), half)};
  }

  // (u^lambda - 1) / lambda
  template <class L, class A>
  SKEWFIT_INLINE static auto box_cox(const L& lambda, const A& log_u)
      -> decltype(log_u * expm1_ratio(lambda * log_u)) {
    return log_u * expm1_ratio(lambda * log_u);
  }

  // The log u at which box_cox is w. NaN if there is none.
  SKEWFIT_INLINE static Lanes inverse_box_cox(const Lanes& lambda, const Lanes& w) {
    return w * log1p_ratio(lambda * w);
  }

  SKEWFIT_INLINE static auto compute_quantile(const auto& at, const auto& lambdas) {
    return box_cox(lambdas.left, at.lower) - box_cox(lambdas.right, at.upper);
  }

  // The initial logit(u) below the median, from the dominant term of Q.
  SKEWFIT_INLINE static Lanes compute_initial_logit(const Lanes& w, const Lanes& p, const Lanes& q,
                                                    const Lanes& support_margin) {
    const Lanes near_term = inverse_box_cox(p, w);
    // For small lambdas the far term nearly turns log u into logit(u), as in the logistic
    // distribution.
    const Mask nearly_logistic = (max(abs(p), abs(q)) < 0.5) & (support_margin > 0.2);
    const Lanes logistic_start = min(near_term, 0);
    if (all(nearly_logistic)) return logistic_start;

    Lanes log_u = select(near_term < -std::numbers::ln2, near_term, -std::numbers::ln2);
    if (any(p > 0)) {
      const Lanes far_term = log(-expm1(inverse_box_cox(q, -support_margin / p)));
      log_u = select((p > 0) & (far_term < log_u), far_term, log_u);
    }
    return select(nearly_logistic, logistic_start, log_u - log1p(-exp(log_u)));
  }

  // Newton's step, corrected to the fourth order by Q''/Q' and Q'''/Q'.
  SKEWFIT_INLINE static Lanes correct_newton_step(const Lanes& newton, const Lanes& second,
                                                  const Lanes& third) {
    const Lanes x = newton * second;
    const Lanes beyond_halley = newton * newton * third * (1.0 / 6) - 0.25 * x * x;
    return newton / clamp(1 - 0.5 * x + select(abs(beyond_halley) < 0.1, beyond_halley, 0), 0.5, 2);
  }

  // Solves Q = z for t = logit(u), usually in two steps. t is infinite at the ends of the support
  // and beyond.
  SKEWFIT_NOINLINE static Lanes solve_logit(const Lanes& z, const Lanes& l1, const Lanes& l2,
                                            const Lanes& median) {
    // Mirrored so that t <= 0: p is the lambda of the near tail, and q that of the far one.
    const Mask left = z <= median;
    const Lanes w = select(left, z, -z);
    const Lanes p = select(left, l1, l2);
    const Lanes q = select(left, l2, l1);
    const Lanes support_margin = 1 + p * w;
    const Mask outside = (p > 0) & (support_margin <= 0);
    const Mask pure_power = support_margin > 1e100;  // so far out that the steps could overflow
    const Mask near_end = (p > 0) & (support_margin < 0.5);

    const Lanes inverse_p = 1 / p;
    const Lanes inverse_q = 1 / q;
    const Lanes step_tolerance = 1e-4 / max(1, max(abs(p), abs(q)));  // the error is O(step^4)

    Lanes t = compute_initial_logit(w, p, q, support_margin);
    Lanes low = -infinity;
    Lanes high = 1;
    Mask done = outside | pure_power;
    for (int step = 0; step < 100 && !all(done); ++step) {
      const Lanes odds = exp(t);
      const Lanes v = 1 / (1 + odds);
      const Lanes u = odds * v;
      const Lanes b = -log1p(odds);
      const Lanes a = t + b;
      const Lanes near_term = select(abs(p) < 1e-100, a, expm1(p * a) * inverse_p);
      const Lanes far_term = select(abs(q) < 1e-100, b, expm1(q * b) * inverse_q);

      Lanes u_to_p = 1 + p * near_term;
      Lanes residual = near_term - w;
      if (any(near_end)) {
        u_to_p = select(near_end, exp(p * a), u_to_p);
        residual = select(near_end, (u_to_p - support_margin) * inverse_p, residual);
      }
      residual -= far_term;

      const Lanes e1 = u_to_p * v;
      const Lanes e2 = (1 + q * far_term) * u;
      const Lanes inverse_slope = 1 / (e1 + e2);
      const Lanes g1 = p * v - u;  // the slope of log e1
      const Lanes g2 = v - q * u;
      const Lanes third = e1 * (g1 * g1 - (p + 1) * u * v) + e2 * (g2 * g2 - (q + 1) * u * v);
      const Lanes move = correct_newton_step(
          residual * inverse_slope, (e1 * g1 + e2 * g2) * inverse_slope, third * inverse_slope);

      low = select(residual < 0, t, low);
      high = select(residual > 0, t, high);
      const Mask converged = abs(move) <= max(step_tolerance, 1e-6 * abs(t));
      const Lanes next = t - move;
      const Lanes middle = 0.5 * (max(low, 3 * high - 2) + high);
      t = select(done, t, select(converged | ((next > low) & (next < high)), next, middle));
      done = done | converged;
    }
    if (any(pure_power)) t = select(pure_power, (log(-p) + log(-w)) / p, t);
    t = select(outside, -infinity, t);
    return select(left, t, -t);
  }

  template <class Z, class T>
  SKEWFIT_INLINE static auto log_odds(const Z& z, const Lambdas<T>& lambdas) {
    const Lanes root =
        solve_logit(value_of(z), value_of(lambdas.left), value_of(lambdas.right), lambdas.median);
    return with_derivatives(root, z, lambdas);
  }

  template <class Z, class T>
  SKEWFIT_INLINE static auto log_density(const Z& z, const Lambdas<T>& lambdas) {
    const auto t = log_odds(z, lambdas);
    const Lanes root = value_of(t);
    const auto at = logistic_log_tails(t);
    const auto inside = -log_add_exp((lambdas.left - 1) * at.lower, (lambdas.right - 1) * at.upper);

    // The density is positive at the support bound if lambda >= 1.
    const Lanes lambda = select(root < 0, value_of(lambdas.left), value_of(lambdas.right));
    const Mask on_end = (lambda >= 1) & (lambda * abs(value_of(z)) == 1);
    const Lanes edge = select(on_end, select(lambda == 1, -std::numbers::ln2, 0), -infinity);
    return with_value(inside, select(is_finite(root), value_of(inside), edge));
  }

  // Each Newton step from the exact root makes one more order of its derivatives exact.
  template <class Z, class T>
  SKEWFIT_INLINE static auto with_derivatives(const Lanes& root, const Z& z,
                                              const Lambdas<T>& lambdas) {
    if constexpr (IsJet<Z>) {
      const LogTails<Lanes> at = logistic_log_tails(root);
      const Lanes inverse_slope = 1 / (exp(value_of(lambdas.left) * at.lower + at.upper) +
                                       exp(value_of(lambdas.right) * at.upper + at.lower));
      const auto once = with_value((z - compute_quantile(at, lambdas)) * inverse_slope, root);
      return with_value(
          once + (z - compute_quantile(logistic_log_tails(once), lambdas)) * inverse_slope, root);
    } else {
      return root;
    }
  }

  SKEWFIT_INLINE static LogTails<Lanes> log_tails(const Lanes& z, const Lambdas<Lanes>& lambdas) {
    return logistic_log_tails(log_odds(z, lambdas));
  }

  SKEWFIT_INLINE static Lanes quantile(const LogTails<Lanes>& at, const Lambdas<Lanes>& lambdas) {
    return compute_quantile(at, lambdas);
  }
};

// E (Z - mean)^k by the trapezoid rule in s, where logit(u) = sinh(s).
double central_moment(int k, double l1, double l2, double mean) {
  constexpr std::size_t nodes_per_unit = 16;
  constexpr std::size_t max_abscissa = 12;
  Lanes sum = 0;
  for (std::size_t node = 0; node < 2 * max_abscissa * nodes_per_unit; node += Lanes::size) {
    const Lanes s =
        (lane_indices() + (static_cast<double>(node) + 0.5)) / nodes_per_unit - max_abscissa;
    const Lanes growth = exp(s);
    const auto [a, b] = logistic_log_tails(0.5 * (growth - 1 / growth));
    // The k-th root of the weight u (1 - u) goes into each term, which alone could overflow.
    const Lanes log_root = (a + b) / k;
    const auto weighted = [&](double lambda, const Lanes& log_u) SKEWFIT_LAMBDA {
      return select(lambda * log_u > 40, exp(lambda * log_u + log_root) / lambda,
                    GtlDistribution::box_cox(Lanes(lambda), log_u) * exp(log_root));
    };
    const Lanes deviation = weighted(l1, a) - weighted(l2, b) - mean * exp(log_root);
    Lanes term = 0.5 * (growth + 1 / growth);
    for (int i = 0; i < k; ++i) term = term * deviation;
    sum += term;
  }
  return reduce_sum(sum) / nodes_per_unit;
}

// The mean for k = 1, and otherwise a central moment.
double standard_moment(int k, double l1, double l2) {
  const double left = l1 * k > -1 ? 0 : (k % 2 == 0 ? infinity : -infinity);
  const double right = l2 * k > -1 ? 0 : infinity;
  if (left != 0 || right != 0) return left + right;
  const double mean = (l1 - l2) / ((1 + l1) * (1 + l2));
  return k == 1 ? mean : central_moment(k, l1, l2, mean);
}

class Gtl final : public StandardFamily<GtlDistribution>, public DensityPowerFormula {
 public:
  Interval support(const ParameterVector& point) const override {
    const auto [l1, l2] = lambdas(point);
    return {l1 > 0 ? point[0] - point[1] / l1 : -infinity,
            l2 > 0 ? point[0] + point[1] / l2 : infinity};
  }

  double mean(const ParameterVector& point) const override {
    const auto [l1, l2] = lambdas(point);
    return point[0] + point[1] * standard_moment(1, l1, l2);
  }

  Moments moments(const ParameterVector& point) const override {
    const auto [l1, l2] = lambdas(point);
    const double variance = std::min(l1, l2) > -1 ? standard_moment(2, l1, l2) : not_a_number;
    return {.mean = mean(point),
            .variance = square(point[1]) * variance,
            .skewness = standard_moment(3, l1, l2) / std::pow(variance, 1.5),
            .excess_kurtosis = standard_moment(4, l1, l2) / square(variance) - 3};
  }

  double tail_mean(const ParameterVector& point, double p, Tail tail) const override {
    const auto [l1, l2] = lambdas(point);
    return point[0] + point[1] * (tail == Tail::lower ? gtl::lower_tail_mean(l1, l2, p)
                                                      : -gtl::lower_tail_mean(l2, l1, p));
  }

  double entropy(const ParameterVector& point) const override {
    const auto [l1, l2] = lambdas(point);
    return std::log(point[1]) + gtl::entropy(l1, l2);
  }

  Matrix information(const ParameterVector& point) const override {
    const auto [l1, l2] = lambdas(point);
    return gtl::information(l1, l2, point[1]);
  }

  ShapeFunction integrate_density_power(const ParameterVector& point, double h) const override {
    const auto [l1, l2] = lambdas(point);
    return gtl::integrate_density_power(l1, l2, h);
  }

  std::vector<ParameterVector> get_starting_values(
      const ResidualMoments& /*sketch*/) const override {
    return {{0, 1, 0, 0}, {0, 1, -1, 0}, {0, 1, 0.5, 0}};
  }

  FitDiagnostics diagnose_fit(const ParameterVector& fitted) const override {
    const auto [l1, l2] = lambdas(fitted);
    FitDiagnostics diagnostics;
    if (std::max(l1, l2) >= 0.5) {
      diagnostics.is_regular = false;
      diagnostics.warnings.push_back(fmt::format(
          "The {} tail has lambda = {:.3g} (at least 0.5), so the model is not regular: "
          "the estimates are valid, but asymptotic standard errors and chi-square tests are not. "
          "Use "
          "the bootstrap.",
          l1 > l2 ? "left" : "right", std::max(l1, l2)));
    }
    if (std::min(l1, l2) <= -0.5) {
      diagnostics.warnings.push_back(
          fmt::format("The {} tail has lambda = {:.3g}, so the fitted distribution has no {}.",
                      l1 < l2 ? "left" : "right", std::min(l1, l2),
                      std::min(l1, l2) <= -1 ? "mean" : "variance"));
    }
    return diagnostics;
  }

 private:
  static std::pair<double, double> lambdas(const ParameterVector& point) {
    return {point[2] - point[3], point[2] + point[3]};
  }
};

}  // namespace
SKEWFIT_TARGET_END

SKEWFIT_DEFINE_FAMILY(gtl, Gtl)
