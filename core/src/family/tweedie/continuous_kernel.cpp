#include "family/tweedie/continuous_kernel.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/row_subset.hpp"
#include "family/tweedie/expansion_table.hpp"
#include "family/tweedie/logit_roots.hpp"
#include "simd/arrays.hpp"

#define SKEWFIT_DISPATCHED_FILE "family/tweedie/continuous_kernel.cpp"
#include "simd/dispatch.hpp"
// Only after dispatch.hpp:
#include "family/standard_kernel-inl.hpp"
#include "family/tweedie/batch-inl.hpp"

SKEWFIT_TARGET_BEGIN
namespace {

using tweedie::CountDistribution;

// l is undefined where y <= 0.
void standardise(ConstSpan y, const tweedie::Parameters& parameters, TileBuffer& l,
                 TileBuffer& log_psi) {
  TweedieBatch batch(parameters, y.size());
  for (std::size_t i = 0; i < y.size(); i += Lanes::size) {
    batch.load_batch(i);
    const Lanes x = load(y, i);
    store(compute_relative_size(select(x > 0, x, batch.mean), batch).log, &l[i]);
    store(batch.psi.log, &log_psi[i]);
  }
}

// Converts l to y. NaN denotes the atom at zero; all other results are clamped above zero.
void restore(ConstSpan l, const tweedie::Parameter& mean, MutableSpan y) {
  for (std::size_t i = 0; i < l.size(); i += Lanes::size) {
    const Lanes m = load(mean, l.size(), i);
    const Lanes x = load(l, i);
    Lanes value = m * exp(x);
    if (const Mask far = abs(x) >= 700; any(far)) [[unlikely]] {
      const Lanes quarter = exp(0.25 * x);  // y / m alone may be out of range
      value = select(far, m * quarter * quarter * quarter * quarter, value);
    }
    store(select(is_nan(x), 0, max(value, std::numeric_limits<double>::min())), y, i);
  }
}

// l times a power of its spread, which is about its standard deviation but at most 1.
void times_spread(CountDistribution count, double exponent, ConstSpan l, ConstSpan log_psi,
                  MutableSpan out) {
  for (std::size_t i = 0; i < l.size(); i += Lanes::size) {
    const Lanes log_spread =
        count == CountDistribution::poisson ? 0.5 * clamp(load(log_psi, i), -600, 0) : 0;
    store(load(l, i) * exp(exponent * log_spread), out, i);
  }
}

void logits_at_zero(CountDistribution count, double power, ConstSpan log_psi, MutableSpan out) {
  if (power >= 2) return std::fill(out.begin(), out.end(), -infinity);
  const double log_b = std::log(2 - power);
  for (std::size_t i = 0; i < out.size(); i += Lanes::size) {
    const Lanes geometric = load(log_psi, i) + log_b;  // minus the log of the mean count
    const Lanes log_atom = -exp(-geometric);
    // For rare jumps the two counts agree, and the mean count may underflow.
    const Lanes poisson = select(geometric > 40, geometric, log_atom - log1m_exp(log_atom));
    store(count == CountDistribution::poisson ? poisson : geometric, out, i);
  }
}

void split_logits(ConstSpan logit, LogTails<MutableSpan> out) {
  for (std::size_t i = 0; i < logit.size(); i += Lanes::size) {
    const LogTails<Lanes> tails = logistic_log_tails(load(logit, i));
    store(tails.lower, out.lower, i);
    store(tails.upper, out.upper, i);
  }
}

}  // namespace
SKEWFIT_TARGET_END

#if SKEWFIT_ONCE
namespace skewfit {

SKEWFIT_EXPORT(standardise);
SKEWFIT_EXPORT(restore);
SKEWFIT_EXPORT(times_spread);
SKEWFIT_EXPORT(logits_at_zero);
SKEWFIT_EXPORT(split_logits);

namespace tweedie {
namespace {

// About how many evaluations of the logit a quantile takes.
constexpr double evaluations_per_quantile = 10;

// How many evaluations of the logit cost as much as building a table of it.
double estimate_table_cost(CountDistribution count, const KernelPlan& plan) {
  const double power = plan.shared[power_index];
  if (!plan.is_varying(mean_index) && !plan.is_varying(dispersion_index))
    return 1000 * compute_roughness(power);
  if (count == CountDistribution::poisson && power == 3)
    return infinity;  // the closed form is as quick
  return 80'000 * square(std::max(1.0, 0.3 / (power - 1)));
}

}  // namespace

ContinuousKernel::ContinuousKernel(CountDistribution count, const KernelPlan& plan)
    : PowerKernel(count, plan) {
  if (!should_use_table(evaluations_per_quantile)) return;
  const double tolerance = 3e-14 * compute_roughness(plan.shared[power_index]);
  const auto at_scaled_l = [this, count](ConstSpan x, ConstSpan log_psi, MutableSpan out) {
    TileBuffer l;
    SKEWFIT_DISPATCH(times_spread)(count, 1, x, log_psi, l.first(x.size()));
    compute_logits(l.first(x.size()), log_psi, out);
  };

  if (plan.is_varying(mean_index) || plan.is_varying(dispersion_index)) {
    surface_ = std::make_unique<ChebyshevSurface>(at_scaled_l, tolerance);
  } else {
    TileBuffer l;
    TileBuffer psi;
    SKEWFIT_DISPATCH(standardise)({&plan.shared[mean_index], 1}, {plan, {}}, l, psi);
    curve_.emplace(
        [at_scaled_l, log_psi = psi[0]](ConstSpan x, std::span<TileBuffer> columns) {
          TileBuffer repeated;
          std::fill_n(repeated.begin(), x.size(), log_psi);
          at_scaled_l(x, repeated.first(x.size()), columns[0].first(x.size()));
        },
        ChebyshevTable::Options{.tolerance = tolerance});
  }
}

bool ContinuousKernel::should_use_table(double evaluations_per_row) const {
  return evaluations_per_row * static_cast<double>(plan().row_count) >=
         estimate_table_cost(count(), plan());
}

void ContinuousKernel::get_logits(ConstSpan l, ConstSpan log_psi, bool use_table,
                                  MutableSpan out) const {
  if (!use_table) return compute_logits(l, log_psi, out);
  TileBuffer x;
  SKEWFIT_DISPATCH(times_spread)(count(), -1, l, log_psi, x.first(l.size()));
  if (surface_) return surface_->evaluate(x.first(l.size()), log_psi, out);
  TileBuffer logit;
  curve_->evaluate(x.first(l.size()), {&logit, 1});
  std::copy_n(logit.begin(), l.size(), out.begin());
}

void ContinuousKernel::log_tails(ConstSpan y, const ParameterPointers& row_parameters,
                                 LogTails<MutableSpan> out) const {
  TileBuffer l;
  TileBuffer log_psi;
  SKEWFIT_DISPATCH(standardise)(y, {plan(), row_parameters}, l, log_psi);
  TileBuffer logit;
  logit.fill(-infinity);

  TileBuffer packed;
  const RowSubset zeros =
      RowSubset::from_predicate(y.size(), [y](std::size_t i) { return y[i] == 0; });
  SKEWFIT_DISPATCH(logits_at_zero)
  (count(), plan().shared[power_index], zeros.gather(log_psi.data(), packed),
   packed.first(zeros.size()));
  zeros.scatter(packed, logit.data());

  const RowSubset inside =
      RowSubset::from_predicate(y.size(), [y](std::size_t i) { return y[i] > 0; });
  if (!inside.empty()) {
    get_logits(inside.gather(l.data(), l), inside.gather(log_psi.data(), log_psi),
               should_use_table(1), packed.first(inside.size()));
    inside.scatter(packed, logit.data());
  }
  SKEWFIT_DISPATCH(split_logits)(logit.first(y.size()), out);
}

void ContinuousKernel::quantile(LogTails<ConstSpan> at, const ParameterPointers& row_parameters,
                                MutableSpan out) const {
  const Parameters parameters(plan(), row_parameters);
  const std::size_t row_count = out.size();
  TileBuffer l;
  TileBuffer log_psi;
  std::ranges::fill(out, 0);
  SKEWFIT_DISPATCH(standardise)(out, parameters, l, log_psi);

  TileBuffer target;
  TileBuffer atom;
  SKEWFIT_DISPATCH(logits_at_zero)
  (count(), parameters.power, log_psi.first(row_count), atom.first(row_count));
  // The quantile at the atom's cumulative probability must be 0, despite rounding.
  const RowSubset positive = RowSubset::from_predicate(row_count, [&](std::size_t i) {
    target[i] = at.lower[i] - at.upper[i];
    return target[i] - atom[i] > 8 * epsilon * std::max(1.0, std::abs(target[i]));
  });

  TileBuffer spread;
  spread.fill(1);
  const std::size_t search_count = positive.size();
  SKEWFIT_DISPATCH(times_spread)
  (count(), 1, spread.first(search_count), positive.gather(log_psi.data(), log_psi),
   spread.first(search_count));
  const auto evaluate_logits = [&](const RowSubset& active_rows, ConstSpan points,
                                   MutableSpan values) {
    TileBuffer packed;
    get_logits(points, active_rows.gather(log_psi.data(), packed),
               should_use_table(evaluations_per_quantile), values);
  };
  TileBuffer roots;
  find_logit_roots(std::cref(evaluate_logits), positive.gather(target.data(), target),
                   spread.first(search_count), roots.first(search_count));

  l.fill(not_a_number);
  positive.scatter(roots, l.data());
  SKEWFIT_DISPATCH(restore)(l.first(row_count), parameters.mean, out);
}

}  // namespace tweedie
}  // namespace skewfit
#endif
