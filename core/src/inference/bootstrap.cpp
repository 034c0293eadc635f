#include "inference/bootstrap.hpp"

#include <algorithm>
#include <cmath>

#include "base/input_error.hpp"
#include "base/parallel.hpp"
#include "inference/clusters.hpp"
#include "inference/resample.hpp"
#include "inference/wald.hpp"
#include "numeric/special.hpp"
#include "numeric/working_unit.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

constexpr int max_replicate_count = 1'000'000;
constexpr double max_drawn_values = 1e8;

bool is_estimated(const ParameterEstimate& estimate) {
  return estimate.kind == Estimate::Kind::free || estimate.kind == Estimate::Kind::boundary;
}

// Where a level is absent from a resample, the other coefficients of its factor may change meaning.
bool is_comparable_refit(const Fit& refit, const Fit& fit) {
  const auto is_aliased = [](const ParameterEstimate& e) {
    return e.kind == Estimate::Kind::aliased;
  };
  return is_usable(refit.status) &&
         std::ranges::equal(refit.estimates, fit.estimates, {}, is_aliased, is_aliased);
}

// An estimate's centred draws, divided by sqrt(B - 1). For a parameter that may be infinite, such
// as df, they are computed on the link scale and transformed back by the delta method.
Vector compute_deviations(const ParameterEstimate& estimate, const Matrix& usable,
                          std::size_t column) {
  const Link link = estimate.link == Link::reciprocal ? Link::reciprocal : Link::identity;
  Vector values(usable.rows());
  for (std::size_t b = 0; b < values.size(); ++b) values[b] = apply_link(link, usable(b, column));
  const auto count = static_cast<double>(values.size());
  arrays::standardise(values, arrays::sum(values) / count,
                      compute_inverse_link_derivative(link, estimate.value) / std::sqrt(count - 1),
                      values);
  return values;
}

std::string describe_bootstrap(const ErrorOptions& options, const Table& rows) {
  if (options.se == "parametric") return "parametric bootstrap";
  if (options.cluster.empty()) return "bootstrap of rows";
  return fmt::format("bootstrap of {} clusters by {}",
                     find_clusters(rows, options.cluster[0]).groups, options.cluster[0]);
}

}  // namespace

bool is_bootstrap(const ErrorOptions& options) {
  return options.se == "bootstrap" || options.se == "parametric";
}

void check_bootstrap(const ErrorOptions& options, const Estimator& estimator,
                     const Table& /*rows*/) {
  if (options.replicates < 2 || options.replicates > max_replicate_count) {
    throw_input_error("replicates is {}, but must be from 2 to {}", options.replicates,
                      max_replicate_count);
  }
  if (options.se == "parametric") {
    if (!options.cluster.empty())
      throw_input_error("the option cluster does not go with se = 'parametric'");
    return;
  }
  if (!estimator.has_independent_rows()) {
    throw_input_error("the rows of a time series cannot be resampled; use se = 'parametric'");
  }
  if (options.cluster.size() > 1) {
    throw_input_error(
        "a bootstrap resamples the clusters of one column; for two, use se = 'cluster'");
  }
}

Matrix draw_replicates(const Estimator& estimator, const Table& rows, const Fit& fit,
                       const ErrorOptions& options, std::size_t first, std::size_t count,
                       const Execution& execution) {
  const Vector warm_start = fit.get_values();
  if (warm_start.size() > Covariance::max_complete_rows ||
      static_cast<double>(warm_start.size() * count) > max_drawn_values) {
    throw_input_error(
        "{} replicates of {} estimates are past a bootstrap's limit of {} estimates and {:.0f} "
        "values; "
        "use se = 'sandwich' or 'cluster'",
        count, warm_start.size(), Covariance::max_complete_rows, max_drawn_values);
  }
  std::optional<Resampler> resampler;
  if (options.se != "parametric") resampler.emplace(estimator, rows, options.cluster);

  Matrix draws(count, warm_start.size(), not_a_number);
  const auto replicate = [&](std::size_t b) {
    const RandomKey key{.seed = options.seed, .replicate = first + b};
    const Resample sample = resampler ? resampler->draw(key) : Resample{rows};
    Refit refit{.warm_start = warm_start, .counts = sample.counts, .execution = {.threads = 1}};
    // The seed is changed, or the first sample could repeat data that the user drew with it.
    if (!resampler) refit.simulate = {.seed = ~key.seed, .replicate = key.replicate};
    try {
      const Fit replicate_fit = estimator.fit(sample.rows, refit);
      if (is_comparable_refit(replicate_fit, fit))
        std::ranges::copy(replicate_fit.get_values(), draws.row(b).begin());
    } catch (const InputError&) {
      // An invalid resample, such as one with a constant response, counts as a failed replicate. An
      // error in the first parametric replicate is rethrown, because it shows that the model cannot
      // be simulated.
      if (!resampler && key.replicate == 0) throw;
    }
  };
  parallel_for(count, execution, replicate, "bootstrap");
  return draws;
}

Matrix select_usable_draws(const Matrix& draws) {
  std::vector<std::size_t> kept;
  for (std::size_t b = 0; b < draws.rows(); ++b) {
    if (!std::ranges::all_of(draws.row(b), [](double x) { return std::isnan(x); }))
      kept.push_back(b);
  }
  Matrix usable(kept.size(), draws.columns());
  for (std::size_t b = 0; b < kept.size(); ++b)
    std::ranges::copy(draws.row(kept[b]), usable.row(b).begin());
  return usable;
}

bool has_enough_replicates(const Matrix& usable, const Matrix& draws) {
  return usable.rows() >= 2 && 2 * usable.rows() >= draws.rows();
}

void add_bootstrap_errors(const Table& rows, Result::State& state) {
  Fit& fit = state.fit;
  const Matrix usable = select_usable_draws(state.draws);
  const std::size_t failed = state.draws.rows() - usable.rows();
  const bool is_enough = has_enough_replicates(usable, state.draws);
  if (failed > 0) {
    const bool is_many = 20 * failed > state.draws.rows();
    (is_many ? fit.warnings : fit.notes)
        .push_back(fmt::format(
            "{} of {} bootstrap replicates failed or had different aliased terms, as when a rare "
            "level is not drawn. {}",
            failed, state.draws.rows(),
            is_enough ? "They were left out." : "That is too many to give standard errors."));
  }
  if (!is_enough) {
    state.error_method = "none";
    state.draws = {};
    return;
  }
  state.error_method =
      fmt::format("{}, {} replicates", describe_bootstrap(state.errors, rows), usable.rows());

  const std::size_t size = fit.estimates.size();
  Matrix deviation_matrix(usable.rows(), size);
  Vector units(size, 1);
  for (std::size_t i = 0; i < size; ++i) {
    if (fit.estimates[i].kind != Estimate::Kind::free) continue;
    Vector column_deviations = compute_deviations(fit.estimates[i], usable, i);
    units[i] = choose_unit(arrays::finite_range(column_deviations).high);
    arrays::standardise(column_deviations, 0, 1 / units[i], column_deviations);
    const double variance = arrays::dot(column_deviations, column_deviations);
    if (!std::isfinite(variance)) continue;
    fit.estimates[i].std_error = std::sqrt(variance) * units[i];
    for (std::size_t b = 0; b < column_deviations.size(); ++b)
      deviation_matrix(b, i) = column_deviations[b];
  }
  state.covariance = Covariance(cross_product(deviation_matrix, deviation_matrix));
  if (std::ranges::count(units, 1.0) < std::ssize(units)) state.covariance.units = std::move(units);
}

Interval compute_percentile_interval(const Fit& fit, const Matrix& usable, std::size_t estimate,
                                     double level) {
  check_level(level);
  Vector values;
  for (std::size_t b = 0; b < usable.rows(); ++b) {
    if (!std::isnan(usable(b, estimate))) values.push_back(usable(b, estimate));
  }
  if (!is_estimated(fit.estimates[estimate]) || values.empty()) return {not_a_number, not_a_number};
  std::ranges::sort(values);
  // The draws of G clusters are too narrow by the ratio of t to z, and by sqrt(G / (G - 1)).
  double tail = (1 - level) / 2;
  if (const double df = fit.estimates[estimate].df; std::isfinite(df)) {
    tail = normal_cdf(std::sqrt(1 + 1 / df) * student_quantile(tail, df));
  }
  // Rounding the rank down keeps the coverage, and needs no arithmetic on an infinite draw.
  const double rank = static_cast<double>(values.size() + 1) * tail + 1e-9;
  const std::size_t outside = std::max<std::size_t>(static_cast<std::size_t>(rank), 1) - 1;
  const Interval within{values[outside], values[values.size() - 1 - outside]};
  if (rank >= 1 || std::isinf(fit.estimates[estimate].df)) return within;
  // With very few clusters the required quantile lies beyond the extreme draws, so extend to the
  // Wald interval.
  const Interval wald = compute_wald_interval(fit.estimates[estimate], level);
  return {std::fmin(within.low, wald.low), std::fmax(within.high, wald.high)};
}

}  // namespace skewfit
