#include "family/tweedie/geometric_density.hpp"

#include <cmath>

#define SKEWFIT_DISPATCHED_FILE "family/tweedie/geometric_density.cpp"
#include "simd/dispatch.hpp"
// Only after dispatch.hpp:
#include "family/tweedie/batch-inl.hpp"
#include "family/tweedie/tilt-inl.hpp"

SKEWFIT_TARGET_BEGIN
namespace {

using tweedie::DerivativeOrder;
using tweedie::GeometricProfile;
using tweedie::Parameters;

template <bool is_variable, std::size_t i>
SKEWFIT_INLINE auto coordinate(const Lanes& x) {
  if constexpr (is_variable) {
    return variable<i>(x);
  } else {
    return x;
  }
}

// One batch of rows, in the number types that an order needs.
template <DerivativeOrder order>
struct Terms {
  using Power = decltype(coordinate<order == DerivativeOrder::power, 2>(0));
  using LogMean = decltype(coordinate<order != DerivativeOrder::value, 0>(0));
  using LogPsi = decltype(coordinate<order != DerivativeOrder::value, 1>(0) + Power() * LogMean());
  using Full = decltype(exp(LogPsi()));

  SKEWFIT_NOINLINE Terms(const Lanes& y, const TweedieBatch& batch, double power)
      : p(coordinate<order == DerivativeOrder::power, 2>(power)),
        log_mean(coordinate<order != DerivativeOrder::value, 0>(batch.log_mean)),
        log_psi(coordinate<order != DerivativeOrder::value, 1>(batch.log_dispersion) +
                (p - 2) * log_mean) {
    const RelativeSize size = compute_relative_size(select(y > 0, y, batch.mean), batch);
    const auto l = with_value(-log_mean, size.log);
    log_t = l - log_psi - log(p - 1);
    tilt = compute_tilt(log_psi, chain(l, size.ratio, size.ratio, size.ratio), log_t, p);
  }

  SKEWFIT_INLINE auto u() const { return tilt.log_rho + log_t; }

  Power p;
  LogMean log_mean;
  LogPsi log_psi;
  decltype(LogPsi() + log(Power())) log_t;
  Tilt<Full> tilt;
};

// log f + log m by the series in x, which passes smoothly through c = 0.
template <DerivativeOrder order>
SKEWFIT_NOINLINE auto sum_small_x_series(const Terms<order>& terms,
                                         const GeometricProfile& profile) {
  const auto s = abs(terms.p - 2) / (terms.p - 1);
  const auto log_c = terms.tilt.log_c;
  const bool below_2 = profile.power() < 2;
  const Mask by_factor = abs(value_of(terms.tilt.c)) < 1;  // which needs p > 2
  const auto x = select(by_factor, terms.tilt.c, copy_sign(1, value_of(terms.tilt.c))) *
                 exp(s * terms.log_t + select(by_factor, 0, below_2 ? -log_c : log_c));
  auto sum = x * 0;
  for (std::size_t n = profile.coefficients().size(); n-- > 0;) {
    const tweedie::Expansion& a = profile.coefficients()[n];
    sum = sum * x + chain(terms.p, a.value, a.p, a.pp);
  }
  return log(sum) + (s - 1) * terms.log_t - exp(terms.log_t) - (below_2 ? 2 : 0) * log_c;
}

// The profile's columns as a function of the coordinates.
template <DerivativeOrder order>
SKEWFIT_INLINE auto compose(const Terms<order>& terms, const auto& column) {
  if constexpr (order == DerivativeOrder::value) {
    return column(0);
  } else {
    const auto in_u = chain(terms.u(), column(0), column(1), column(2));
    if constexpr (order == DerivativeOrder::dispersion) {
      return in_u;
    } else {
      return in_u + chain(terms.p, 0, column(3), column(5)) +
             with_value(terms.u(), 0) * with_value(terms.p, 0) * column(4);
    }
  }
}

// Which method each row takes. The arguments are NaN where their table is not needed.
struct TableArguments {
  TileBuffer w_for_positive_c;
  TileBuffer w_for_negative_c;
};

SKEWFIT_NOINLINE void compute_table_arguments(const GeometricProfile& profile, ConstSpan y,
                                              const Parameters& parameters,
                                              TableArguments& table_arguments) {
  const double s = std::abs(parameters.power - 2) / (parameters.power - 1);
  const double lowest = profile.uses_jump_series() ? -infinity : std::log(profile.small_x) / s;
  TweedieBatch batch(parameters, y.size());
  for (std::size_t i = 0; i < y.size(); i += Lanes::size) {
    batch.load_batch(i);
    const Lanes x = load(y, i);
    const Terms<DerivativeOrder::value> terms(x, batch, parameters.power);
    const Lanes u = select((x > 0) & (terms.u() > lowest), terms.u(), not_a_number);
    const Lanes w =
        select(u < 0, -profile.compression_scale * log1p(abs(u) / profile.compression_scale), u);
    store(select((terms.tilt.c > 0) & (u < profile.pole_threshold()), w, not_a_number),
          &table_arguments.w_for_positive_c[i]);
    store(select(terms.tilt.c < 0, w, not_a_number), &table_arguments.w_for_negative_c[i]);
  }
}

template <DerivativeOrder order>
void compute_log_density(const GeometricProfile& profile, bool use_table, ConstSpan y,
                         const Parameters& parameters, Tile& out) {
  TableArguments table_arguments;
  std::array<TileBuffer, tweedie::column_count(order)> for_positive_c;
  std::array<TileBuffer, tweedie::column_count(order)> for_negative_c;
  compute_table_arguments(profile, y, parameters, table_arguments);
  profile.for_positive_c().evaluate(table_arguments.w_for_positive_c.first(y.size()), order,
                                    use_table, for_positive_c);
  if (parameters.power > 2) {
    profile.for_negative_c().evaluate(table_arguments.w_for_negative_c.first(y.size()), order,
                                      use_table, for_negative_c);
  }

  TweedieBatch batch(parameters, y.size());
  for (std::size_t i = 0; i < y.size(); i += Lanes::size) {
    batch.load_batch(i);
    const Lanes x = load(y, i);
    const Terms<order> terms(x, batch, parameters.power);
    const auto& tilt = terms.tilt;
    const Mask positive = !is_nan(load(&table_arguments.w_for_positive_c[i]));
    const Mask negative = !is_nan(load(&table_arguments.w_for_negative_c[i]));
    const Mask pole_only = (value_of(tilt.c) > 0) & (value_of(terms.u()) > 0) & !positive;

    // Until the last step, this is log f + log m.
    auto f = compose(terms,
                     [&](std::size_t j) SKEWFIT_INLINE_LAMBDA {
                       const Lanes entry = load(&for_positive_c[j][i]);
                       return any(negative) ? select(negative, load(&for_negative_c[j][i]), entry)
                                            : entry;
                     }) -
             tilt.log_c - terms.log_t;
    f = select(pole_only, tilt.log_rho / (terms.p - 1), f);
    f = f - (any(negative) ? select(negative, exp(terms.log_t), tilt.pole_exponent)
                           : tilt.pole_exponent);
    if (const Mask small = (x > 0) & !(positive | negative | pole_only); any(small)) {
      f = select(small, sum_small_x_series(terms, profile), f);
    }
    f = f - terms.log_mean;

    if (any(x <= 0)) {
      const auto atom = -softplus(-terms.log_psi - log(2 - terms.p));
      const Mask exponential = batch.log_dispersion == -infinity;
      f = select(x == 0, select(exponential, -terms.log_mean, atom), f);
      const Mask possible = (x > 0) | ((x == 0) & (exponential | (value_of(terms.p) < 2)));
      f = select(possible, f, -infinity);
    }
    if constexpr (order == DerivativeOrder::value) {
      store(f, &out.value[i]);
    } else {
      store_jet(f, out, i);
    }
  }
}

void geometric_density(const GeometricProfile& profile, bool use_table, DerivativeOrder order,
                       ConstSpan y, const Parameters& parameters, Tile& out) {
  switch (order) {
    case DerivativeOrder::value:
      return compute_log_density<DerivativeOrder::value>(profile, use_table, y, parameters, out);
    case DerivativeOrder::dispersion:
      return compute_log_density<DerivativeOrder::dispersion>(profile, use_table, y, parameters,
                                                              out);
    case DerivativeOrder::power:
      return compute_log_density<DerivativeOrder::power>(profile, use_table, y, parameters, out);
  }
}

}  // namespace
SKEWFIT_TARGET_END

#if SKEWFIT_ONCE
namespace skewfit {

SKEWFIT_EXPORT(geometric_density);

void tweedie::compute_derivatives(const GeometricProfile& profile, bool use_table,
                                  DerivativeOrder order, ConstSpan y, const Parameters& parameters,
                                  Tile& out) {
  SKEWFIT_DISPATCH(geometric_density)(profile, use_table, order, y, parameters, out);
}

}  // namespace skewfit
#endif
