#include "api/comparable_fits.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "api/pipeline.hpp"
#include "base/input_error.hpp"
#include "inference/bootstrap.hpp"
#include "inference/formal_design.hpp"
#include "inference/observed_data.hpp"

namespace skewfit {
namespace {

// Two expressions for the same values, such as cost / years and a stored rate, differ by rounding.
constexpr double relative_tolerance = 1e-10;

constexpr std::string_view missing_rows_advice =
    "If the models are equivalent in another way, give both fits their rows with with_data";

bool is_close(double a, double b) {
  return a == b || std::abs(a - b) <= relative_tolerance * std::min(std::abs(a), std::abs(b));
}

// An empty array has the value `fallback(row)` on each row.
template <class Fallback>
bool are_equal(ConstSpan first, ConstSpan second, const Fallback& fallback) {
  if (first.empty()) std::swap(first, second);
  if (!second.empty()) return std::ranges::equal(first, second, is_close);
  for (std::size_t i = 0; i < first.size(); ++i) {
    if (!is_close(first[i], fallback(i))) return false;
  }
  return true;
}

auto make_constant(double value) {
  return [value](std::size_t /*row*/) { return value; };
}

// The name of the first part in which the responses differ, or "".
std::string_view find_difference(const Response& a, const Response& b) {
  const auto get_value = [&](std::size_t row) { return a.y[row]; };
  if (!std::ranges::equal(a.y, b.y, is_close)) return "response";
  if (!are_equal(a.dispersion_factor, b.dispersion_factor, make_constant(1))) return "exposure";
  if (!are_equal(a.truncation.low, b.truncation.low, make_constant(-infinity)) ||
      !are_equal(a.truncation.high, b.truncation.high, make_constant(infinity))) {
    return "truncation";
  }
  if (!are_equal(a.censoring.low, b.censoring.low, get_value) ||
      !are_equal(a.censoring.high, b.censoring.high, get_value)) {
    return "censoring";
  }
  return {};
}

Table take_last_rows(const Table& rows, std::size_t row_count) {
  if (row_count == rows.rows()) return rows;
  std::vector<std::size_t> indices(row_count);
  std::iota(indices.begin(), indices.end(), rows.rows() - row_count);
  return rows.take(indices);
}

bool has_series(const Result& first, const Result& second) {
  return first.is_series() || second.is_series();
}

// Unset if a fit was saved without a fingerprint.
std::optional<RowMatch> match_rows(const Result& first, const Result& second) {
  const std::optional<Fingerprint> a = get_fingerprint(first.state());
  const std::optional<Fingerprint> b = get_fingerprint(second.state());
  if (!a || !b) return std::nullopt;
  return match_fingerprints(*a, *b);
}

bool has_columns_of(const Result& holder, const Result& other) {
  return holder.has_data() && std::ranges::all_of(other.columns(), [&](const std::string& name) {
           return holder.data().has(name);
         });
}

// A table for each fit, on which row i is the same observation. Both are empty if there are none.
std::pair<Table, Table> pair_rows(const Result& first, const Result& second) {
  // One fit's rows serve both if they have all the columns, whatever the other's row order.
  const std::optional<RowMatch> match = match_rows(first, second);
  if (match == RowMatch::identical ||
      (match == RowMatch::reordered && !has_series(first, second))) {
    if (has_columns_of(second, first)) return {second.data(), second.data()};
    if (has_columns_of(first, second)) return {first.data(), first.data()};
  }
  if (!first.has_data() || !second.has_data()) return {};
  const Table a = get_rows_in_fitted_order(first, "a comparison of likelihoods");
  const Table b = get_rows_in_fitted_order(second, "a comparison of likelihoods");
  if (!has_series(first, second)) return {a, b};
  // Series with the same terms can differ in their presample rows.
  const std::size_t row_count = std::min(a.rows(), b.rows());
  return {take_last_rows(a, row_count), take_last_rows(b, row_count)};
}

[[noreturn]] void throw_different_rows(double first_count, double second_count) {
  throw_input_error(
      "the fits must use the same rows, but have {} and {}; leave out the rows that either one "
      "drops",
      first_count, second_count);
}

void require_same_expressions(const Result& first, const Result& second) {
  auto a = first.state().estimator->read_observed_data({}).expressions;
  auto b = second.state().estimator->read_observed_data({}).expressions;
  for (const auto& [role, text] : a) b.try_emplace(role);
  for (const auto& [role, text] : b) {
    if (a[role] == text) continue;
    throw_input_error("the fits must have the same {}, but have '{}' and '{}'. {}", role, a[role],
                      text, missing_rows_advice);
  }
  const RowMatch match = match_rows(first, second).value_or(RowMatch::identical);
  if (match == RowMatch::different || (match == RowMatch::reordered && has_series(first, second))) {
    throw_input_error(
        "the fits must use the same rows, but a column that both read has different values");
  }
}

void require_likelihood(const Result& result) {
  const Result::State& state = require_usable_state(result, "be tested");
  if (std::isnan(state.fit.loglik)) {
    throw_input_error("this test needs a likelihood, which one of the estimators lacks");
  }
  if (!state.estimator->has_full_likelihood()) {
    throw_input_error("this test would ignore the first stage; use a Wald test");
  }
}

// A probability and a density have different units.
void require_same_measure(const Result& first, const Result& second) {
  const auto find_atoms = [](const Result& result, const Table& rows) {
    const Outcomes fitted =
        result.state().estimator->compute_outcomes(rows, result.state().fit.get_values());
    Vector is_atom(fitted.response.y.size());
    fitted.distributions.mass(fitted.response.y, is_atom);
    for (std::size_t i = 0; i < is_atom.size(); ++i) {
      is_atom[i] = is_atom[i] > 0 && fitted.response.is_exact(i);
    }
    return is_atom;
  };
  if (!first.state().estimator->has_outcomes() || (first.is_series() && second.is_series())) return;
  const auto [a, b] = pair_rows(first, second);
  if (a.rows() == 0) return;
  const Vector first_atoms = find_atoms(first, a);
  const Vector second_atoms = find_atoms(second, b);
  const std::size_t term_count = std::min(first_atoms.size(), second_atoms.size());
  if (std::ranges::equal(ConstSpan(first_atoms).last(term_count),
                         ConstSpan(second_atoms).last(term_count))) {
    return;
  }
  throw_input_error(
      "one fit gives some responses a probability where the other gives a density, so they cannot "
      "be compared");
}

// The same model on fewer rows, so that its likelihood has only its last `term_count` terms.
Result refit_last_terms(const Result& result, double term_count) {
  if (result.n() == term_count) return result;
  const Table rows = get_rows_in_fitted_order(result, "a comparison of different lag orders");
  const Result::State& state = result.state();
  ModelFrame model_frame{
      take_last_rows(rows, rows.rows() - static_cast<std::size_t>(result.n() - term_count)),
      state.selection};
  model_frame.selection.rows = model_frame.rows.rows();
  model_frame.selection.fingerprint.reset();
  ModelOptions options;
  static_cast<ErrorOptions&>(options) = state.errors;
  if (is_bootstrap(options)) options.se = options.cluster.empty() ? "none" : "cluster";
  const Result refitted = build_result(state.estimator, std::move(model_frame), options);
  require_likelihood(refitted);
  return refitted;
}

}  // namespace

void require_same_data(const Result& first, const Result& second) {
  const Estimator& a = *first.state().estimator;
  const Estimator& b = *second.state().estimator;
  if ((!a.has_outcomes() || !b.has_outcomes()) && first.model() != second.model()) {
    throw_input_error(
        "the models '{}' and '{}' cannot be compared: one gives a probability where the other "
        "gives a density",
        first.model(), second.model());
  }
  const bool has_equal_row_counts = first.state().selection.rows == second.state().selection.rows;
  if (!has_equal_row_counts && first.n() != second.n()) throw_different_rows(first.n(), second.n());
  if (a.has_sampling_weights() != b.has_sampling_weights()) {
    throw_input_error("the fits must have the same weights, but only one has sampling_weights");
  }

  const auto [first_rows, second_rows] = pair_rows(first, second);
  if (first_rows.rows() == 0) return require_same_expressions(first, second);
  const ObservedData first_data = a.read_observed_data(first_rows);
  const ObservedData second_data = b.read_observed_data(second_rows);
  for (std::size_t e = 0; e < first_data.responses.size(); ++e) {
    const std::string_view part =
        find_difference(first_data.responses[e], second_data.responses[e]);
    if (part.empty()) continue;
    throw_input_error(
        "the fits must have the same {} on the same rows, but those of '{}' and '{}' differ", part,
        first.formula(), second.formula());
  }
  if (!are_equal(a.evaluate_counts(first_rows), b.evaluate_counts(second_rows), make_constant(1))) {
    throw_input_error("the fits must have the same weights, but their {} differ",
                      a.has_sampling_weights() ? "sampling_weights" : "counts");
  }
}

std::pair<Result, Result> align_likelihoods(const Result& first, const Result& second) {
  require_likelihood(first);
  require_likelihood(second);
  require_same_data(first, second);
  require_same_measure(first, second);
  if (!has_series(first, second)) {
    if (first.n() != second.n()) throw_different_rows(first.n(), second.n());
    return {first, second};
  }
  const double term_count = std::min(first.n(), second.n());
  return {refit_last_terms(first, term_count), refit_last_terms(second, term_count)};
}

Nesting require_nested_models(const Result& restricted, const Result& full) {
  const auto [restricted_rows, full_rows] = pair_rows(restricted, full);
  ParameterSpace inner = restricted.state().estimator->build_parameter_space(restricted_rows);
  ParameterSpace outer = full.state().estimator->build_parameter_space(full_rows);
  const bool has_rows = full_rows.rows() > 0;
  if (!has_rows) assign_formal_designs(inner, outer);
  Nesting nesting = analyze_nesting(inner, outer, full.state().fit);
  if (nesting.violation.empty()) return nesting;
  if (has_rows)
    throw_input_error("the fits are not nested: {}; use Vuong's test", nesting.violation);
  throw_input_error("the fits are not nested, based on the names of their terms: {}. {}",
                    nesting.violation, missing_rows_advice);
}

}  // namespace skewfit
