#include "api/row_identity.hpp"

#include <algorithm>
#include <cmath>

#include "skewfit/error.hpp"

namespace skewfit {
namespace {

// Relative to the sum of the magnitudes of the terms. It covers the error of tabulated densities.
constexpr double loglik_tolerance = 1e-9;
// Relative to an estimate's magnitude plus its standard error. It covers the solver's tolerance.
constexpr double estimate_tolerance = 1e-6;

bool reproduces_loglik(const Result::State& state, const Table& rows) {
  const Vector terms = state.estimator->compute_row_logliks(rows, state.fit.get_values());
  const Array<double> counts = state.estimator->evaluate_counts(rows);
  double loglik = 0;
  double magnitude = 0;
  for (std::size_t i = 0; i < terms.size(); ++i) {
    const double term = (counts.empty() ? 1 : counts[i]) * terms[i];
    loglik += term;
    magnitude += std::abs(term);
  }
  return std::isfinite(loglik) &&
         std::abs(loglik - state.fit.loglik) <= loglik_tolerance * magnitude;
}

bool reproduces_estimates(const Result::State& state, const Table& rows) {
  const Fit refit = state.estimator->fit(rows, {.warm_start = state.fit.get_values()});
  return std::ranges::equal(
      state.fit.estimates, refit.estimates,
      [](const ParameterEstimate& expected, const ParameterEstimate& actual) {
        if (!std::isfinite(expected.value)) return !std::isfinite(actual.value);
        const double scale = std::abs(expected.value) + std::fmax(expected.std_error, 0);
        return std::abs(actual.value - expected.value) <= estimate_tolerance * scale;
      });
}

// At a peak power below 1, the rounding of an exactly fitted row exceeds loglik_tolerance.
bool reproduces_fit(const Result::State& state, const Table& rows) try {
  return (std::isfinite(state.fit.loglik) && reproduces_loglik(state, rows)) ||
         reproduces_estimates(state, rows);
} catch (const InputError&) {
  return false;  // the fitted rows had no new level or invalid value
}

bool may_be_rounded(const Column& column) {
  return column.kind() == Column::Kind::numeric &&
         std::ranges::any_of(column.values(),
                             [](double x) { return std::abs(x - std::trunc(x)) > 0; });
}

}  // namespace

RowMatch match_fitted_rows(const Result::State& state, const Table& rows) {
  if (rows.rows() != state.selection.rows) return RowMatch::different;
  const std::optional<Fingerprint> expected = get_fingerprint(state);
  if (!expected) {
    // An unusable fit has nothing to reproduce.
    const bool is_match = !is_usable(state.fit.status) || reproduces_fit(state, rows);
    return is_match ? RowMatch::identical : RowMatch::different;
  }
  Fingerprint actual = compute_fingerprint(rows.select(state.selection.columns));
  const std::size_t rounded_count = std::erase_if(actual.columns, [&](const auto& column) {
    return column.multiset_hash != expected->find_column(column.name)->multiset_hash &&
           may_be_rounded(rows[column.name]);
  });
  const RowMatch match = match_fingerprints(*expected, actual);
  if (match == RowMatch::different || rounded_count == 0) return match;
  return is_usable(state.fit.status) && reproduces_fit(state, rows) ? match : RowMatch::different;
}

}  // namespace skewfit
