// Each copula's h(u, v) = dC/dv, rearranged into log odds so that nothing cancels or underflows.
// Throughout, s and t are the log odds of u and v, and u' = 1 - u, v' = 1 - v.
//
// The copulas are those of Nelsen (2006), An Introduction to Copulas.

#include "copula/conditional.hpp"

#define SKEWFIT_DISPATCHED_FILE "copula/conditional.cpp"
#include "simd/dispatch.hpp"
// Only after dispatch.hpp:
#include "numeric/normal-inl.hpp"

SKEWFIT_TARGET_BEGIN
namespace {

// The value and derivatives of a univariate function. Computing them separately from the jets that
// use them reduces code size.
struct UnivariateDerivatives {
  Lanes value;
  Lanes slope;
  Lanes curvature;
};

template <class X>
SKEWFIT_INLINE UnivariateDerivatives get_derivatives(const X& x) {
  return {x.value, as_lanes(first<0>(x)), as_lanes(second<0, 0>(x))};
}

template <UnivariateDerivatives (*function)(const Lanes&), class X>
SKEWFIT_INLINE auto apply_univariate(const X& x) {
  const UnivariateDerivatives derivatives = function(x.value);
  return chain(x, derivatives.value, derivatives.slope, derivatives.curvature);
}

// u from its log odds, and its logarithm.
SKEWFIT_NOINLINE UnivariateDerivatives log_inverse_logit(const Lanes& x) {
  return get_derivatives(-softplus(-variable<0>(x)));
}
SKEWFIT_NOINLINE UnivariateDerivatives inverse_logit(const Lanes& x) {
  return get_derivatives(exp(apply_univariate<log_inverse_logit>(variable<0>(x))));
}

SKEWFIT_NOINLINE UnivariateDerivatives logarithm(const Lanes& x) {
  return get_derivatives(log(variable<0>(x)));
}

// log((1 - exp(-x)) / x), which is 0 at 0.
SKEWFIT_NOINLINE UnivariateDerivatives log_decay_ratio(const Lanes& x) {
  const auto y = variable<0>(x);
  const auto size = select(x < 0, -y, y);
  return get_derivatives(apply_univariate<logarithm>(expm1_ratio(-size)) +
                         select(x < 0, size, 0.0));
}

// log(log(1 + exp(x))), which is log(-log u') at x = s.
SKEWFIT_NOINLINE UnivariateDerivatives log_softplus(const Lanes& x) {
  const Lanes e = exp(-abs(x));
  const Lanes ratio = log1p_ratio(e);
  const Lanes scaled = select(x < 0, ratio, x + e * ratio);
  const Lanes slope = 1 / ((1 + e) * scaled);
  return {select(x < 0, x, 0) + log(scaled), slope,
          slope * (select(x < 0, 1, e) / (1 + e) - slope)};
}

// The log odds of p, from x = log(-log p).
SKEWFIT_NOINLINE UnivariateDerivatives odds_from_log_log(const Lanes& x) {
  const auto y = variable<0>(x);
  const auto depth = exp(y);
  return get_derivatives(-depth - y - apply_univariate<log_decay_ratio>(depth));
}

// Phi^-1(u) from the log odds of u.
SKEWFIT_NOINLINE UnivariateDerivatives normal_score(const Lanes& x) {
  const UnivariateDerivatives smaller = log_inverse_logit(-abs(x));
  const Lanes distance = normal_tail_distance(smaller.value);
  const Lanes slope = smaller.slope * scaled_normal_tail(distance) * (1 / normal_peak);
  const Lanes sign = copy_sign(1, x);
  return {sign * distance, slope, sign * slope * (distance * slope + 1 - 2 * smaller.slope)};
}

SKEWFIT_NOINLINE UnivariateDerivatives normal_odds(const Lanes& x) {
  const auto y = variable<0>(x);
  return get_derivatives(log_normal_cdf(y) - log_normal_cdf(-y));
}

// h = Phi((Phi^-1(u) - theta Phi^-1(v)) / sqrt(1 - theta^2)), with theta = tanh(x).
SKEWFIT_INLINE auto gaussian(const auto& s, const auto& t, const auto& x) {
  const auto grow = 0.5 * exp(x);
  const auto shrink = 0.5 * exp(-x);
  return apply_univariate<normal_odds>(apply_univariate<normal_score>(s) * (grow + shrink) -
                                       apply_univariate<normal_score>(t) * (grow - shrink));
}

// h / (1 - h) = exp(theta (u - v)) expm1(-theta u) / expm1(-theta u')
SKEWFIT_INLINE auto frank(const auto& s, const auto& t, const auto& theta) {
  const auto u = apply_univariate<inverse_logit>(s);
  return s + theta * (u - apply_univariate<inverse_logit>(t)) +
         apply_univariate<log_decay_ratio>(theta * u) -
         apply_univariate<log_decay_ratio>(theta * apply_univariate<inverse_logit>(-s));
}

// 1 + theta (1 - 2 v), as a sum of terms that are never negative.
SKEWFIT_INLINE auto tilted(const auto& theta, const auto& v, const auto& v_rest) {
  return (1 + theta) * v_rest + (1 - theta) * v;
}

// h = u (1 + theta u' (1 - 2 v)), and 1 - h = u' (1 - theta u (1 - 2 v)).
SKEWFIT_INLINE auto fgm(const auto& s, const auto& t, const auto& theta) {
  const auto u = apply_univariate<inverse_logit>(s);
  const auto u_rest = apply_univariate<inverse_logit>(-s);
  const auto v = apply_univariate<inverse_logit>(t);
  const auto v_rest = apply_univariate<inverse_logit>(-t);
  return s + apply_univariate<logarithm>(u + u_rest * tilted(theta, v, v_rest)) -
         apply_univariate<logarithm>(u_rest + u * tilted(theta, v_rest, v));
}

// h = u (1 - theta u') / (1 - theta u' v')^2
SKEWFIT_INLINE auto amh(const auto& s, const auto& t, const auto& theta) {
  const auto u = apply_univariate<inverse_logit>(s);
  const auto u_rest = apply_univariate<inverse_logit>(-s);
  const auto v = apply_univariate<inverse_logit>(t);
  const auto v_rest = apply_univariate<inverse_logit>(-t);
  return s + apply_univariate<logarithm>(u + (1 - theta) * u_rest) -
         apply_univariate<logarithm>(u_rest * square(v + (1 - theta) * v_rest) +
                                     u * tilted(theta, v_rest, v));
}

// -log h = (1 + theta) log(1 + theta y) / theta, with y = v^theta (u^-theta - 1) / theta.
SKEWFIT_INLINE auto clayton(const auto& s, const auto& t, const auto& theta) {
  const auto log_u = apply_univariate<log_inverse_logit>(s);
  const auto log_y = apply_univariate<log_softplus>(-s) +
                     apply_univariate<log_decay_ratio>(-theta * log_u) +
                     theta * (apply_univariate<log_inverse_logit>(t) - log_u);
  const auto log_theta = apply_univariate<logarithm>(theta);
  // The first form cannot overflow, and the second holds down to theta = 0.
  const auto inner = select(log_theta.value + log_y.value > 0,
                            apply_univariate<log_softplus>(log_theta + log_y) - log_theta,
                            log_y + apply_univariate<logarithm>(log1p_ratio(theta * exp(log_y))));
  return apply_univariate<odds_from_log_log>(apply_univariate<logarithm>(1 + theta) + inner);
}

// -log h = a - y + (theta - 1) r, with y = -log v, a^theta = (-log u)^theta + y^theta and
// r = log(a / y).
SKEWFIT_INLINE auto gumbel(const auto& s, const auto& t, const auto& theta) {
  const auto log_y = apply_univariate<log_softplus>(-t);
  const auto log_r =
      apply_univariate<log_softplus>(theta * (apply_univariate<log_softplus>(-s) - log_y)) -
      apply_univariate<logarithm>(theta);
  const auto r = exp(log_r);
  const auto rise = exp(log_y + apply_univariate<log_decay_ratio>(-r));  // (a - y) / r
  return apply_univariate<odds_from_log_log>(log_r +
                                             apply_univariate<logarithm>(rise + (theta - 1)));
}

// -log h = -log(1 - p) + (1 - 1 / theta) log(1 + p (1 - q) / q), with p = u'^theta, q = v'^theta.
SKEWFIT_INLINE auto joe(const auto& s, const auto& t, const auto& theta) {
  const auto log_theta = apply_univariate<logarithm>(theta);
  const auto log_marginal = apply_univariate<log_softplus>(
      apply_univariate<odds_from_log_log>(log_theta + apply_univariate<log_softplus>(s)));
  const auto log_joint = apply_univariate<log_softplus>(
      theta * apply_univariate<log_inverse_logit>(-s) -
      apply_univariate<odds_from_log_log>(log_theta + apply_univariate<log_softplus>(t)));
  const Lanes larger = max(log_marginal.value, log_joint.value);
  return apply_univariate<odds_from_log_log>(
      larger + apply_univariate<logarithm>(exp(log_marginal - larger) +
                                           (1 - 1 / theta) * exp(log_joint - larger)));
}

template <CopulaKind kind>
SKEWFIT_INLINE auto log_odds(const auto& s, const auto& t, const auto& x) {
  if constexpr (kind == CopulaKind::independence) return s;
  if constexpr (kind == CopulaKind::gaussian) return gaussian(s, t, x);
  if constexpr (kind == CopulaKind::frank) return frank(s, t, x);
  if constexpr (kind == CopulaKind::fgm) return fgm(s, t, x);
  if constexpr (kind == CopulaKind::amh) return amh(s, t, x);
  if constexpr (kind == CopulaKind::clayton) return clayton(s, t, x);
  if constexpr (kind == CopulaKind::gumbel) return gumbel(s, t, x);
  if constexpr (kind == CopulaKind::joe) return joe(s, t, x);
}

template <class W, std::size_t... entry>
SKEWFIT_INLINE void store_jet(const W& w, Tile& out, std::size_t i, std::index_sequence<entry...>) {
  store(w.value, out.value.data() + i);
  (store(as_lanes(first<packed_row(entry)>(w)), out.gradient[packed_row(entry)].data() + i), ...);
  (store(as_lanes(second<packed_row(entry), packed_column(entry)>(w)),
         out.hessian[entry].data() + i),
   ...);
}

template <CopulaKind kind>
void compute_row_derivatives(Reflection reflection, ConstSpan u_odds, ConstSpan v_odds,
                             double coordinate, Tile& out) {
  const double u_sign = reflection.u ? -1 : 1;
  const double v_sign = reflection.v ? -1 : 1;
  for (std::size_t i = 0; i < u_odds.size(); i += Lanes::size) {
    const Lanes s = load(u_odds, i);
    const auto w = log_odds<kind>(u_sign * variable<0>(s), v_sign * variable<1>(load(v_odds, i)),
                                  variable<2>(coordinate));
    store_jet(select(is_finite(s), u_sign * w, s), out, i,
              std::make_index_sequence<packed_size(3)>());
  }
}

}  // namespace

void derive_conditional(CopulaKind kind, Reflection reflection, ConstSpan u_odds, ConstSpan v_odds,
                        double coordinate, Tile& out) {
  static constexpr std::array by_kind{compute_row_derivatives<CopulaKind::independence>,
                                      compute_row_derivatives<CopulaKind::gaussian>,
                                      compute_row_derivatives<CopulaKind::frank>,
                                      compute_row_derivatives<CopulaKind::fgm>,
                                      compute_row_derivatives<CopulaKind::amh>,
                                      compute_row_derivatives<CopulaKind::clayton>,
                                      compute_row_derivatives<CopulaKind::gumbel>,
                                      compute_row_derivatives<CopulaKind::joe>};
  by_kind[static_cast<std::size_t>(kind)](reflection, u_odds, v_odds, coordinate, out);
}
SKEWFIT_TARGET_END

#if SKEWFIT_ONCE
namespace skewfit {

SKEWFIT_EXPORT(derive_conditional);
void derive_conditional(CopulaKind kind, Reflection reflection, ConstSpan u_odds, ConstSpan v_odds,
                        double coordinate, Tile& out) {
  SKEWFIT_DISPATCH(derive_conditional)(kind, reflection, u_odds, v_odds, coordinate, out);
}

}  // namespace skewfit
#endif
