#include "models/regression/regression_checks.hpp"

#include <algorithm>
#include <cmath>

#include "base/input_error.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

void check_fixed_values(const RegressionProblem& problem) {
  const FamilyInfo& info = problem.family->info();
  ParameterVector point = problem.family->get_starting_values({}).front();
  for (std::size_t k = 0; k < info.size(); ++k) {
    const ParameterInfo& parameter = info.parameters[k];
    const bool is_size = parameter.role == ParameterRole::scale ||
                         parameter.role == ParameterRole::mean ||
                         parameter.role == ParameterRole::dispersion;
    point[k] = problem.is_fixed(k) ? problem.fixed[k] : (is_size ? 1 : point[k]);
  }
  problem.family->check_parameters(point);
  if (info.equivariance == Equivariance::mean_dispersion && point[0] <= 0) {
    throw_input_error(
        "a fitted mean is on the log scale, so it must be above 0; use the normal family");
  }
}

void check_lattice(const RegressionProblem& problem, const Table& rows, const std::string& name) {
  if (!problem.is_fixed(1)) {
    throw_input_error(
        "at power 1 the response is a whole multiple of the dispersion, so fix that too: "
        "dispersion = 1 for counts");
  }
  const Response& response = problem.response;
  for (std::size_t i = 0; i < response.y.size(); ++i) {
    const double spacing =
        problem.fixed[1] * (response.dispersion_factor.empty() ? 1 : response.dispersion_factor[i]);
    const double steps = response.y[i] / spacing;
    if (!response.is_exact(i) || std::abs(steps - std::round(steps)) <= 1e-9 * steps) continue;
    throw_input_error(
        "at power 1 the response '{}' must be a whole multiple of {}, but row {} has {}", name,
        spacing, rows.row_number(i), response.y[i]);
  }
}

void check_support(const RegressionProblem& problem, const Table& rows, const std::string& name,
                   Interval range) {
  const FamilyInfo& info = problem.family->info();
  const bool has_power = info.equivariance == Equivariance::mean_dispersion;
  const double power = has_power ? problem.fixed[2] : not_a_number;
  if (info.equivariance == Equivariance::location_scale || power == 0) return;
  const bool allows_zero = has_power && !(power >= 2);
  const auto is_outside = [&](double y) { return allows_zero ? y < 0 : y <= 0; };

  const Response& response = problem.response;
  for (std::size_t i = 0; is_outside(range.low) && i < response.y.size(); ++i) {
    if (!is_outside(response.is_exact(i) ? response.y[i] : response.censoring.high[i])) continue;
    const std::string_view advice = response.y[i] < 0 ? ""
                                    : has_power       ? "; zeros need a power below 2"
                                                      : "; the tweedie family allows zeros";
    throw_input_error("the response '{}' is {} in row {}, but the {} family needs values {}{}",
                      name, response.y[i], rows.row_number(i), info.name,
                      allows_zero ? "of at least 0" : "above 0", advice);
  }
  for (std::size_t i = 0; allows_zero && i < response.truncation.low.size(); ++i) {
    if (response.y[i] != 0 || response.truncation.low[i] != 0) continue;
    throw_input_error(
        "row {} has a response of 0, but truncate_below = 0 excludes zeros; use -1 on rows that "
        "have no lower bound",
        rows.row_number(i));
  }
  if (power == 1) check_lattice(problem, rows, name);
}

void check_sample_size(const RegressionProblem& problem, const std::string& name, Interval range) {
  const FamilyInfo& info = problem.family->info();
  const Response& response = problem.response;
  std::size_t nuisance_count = 0;
  std::size_t free_count = 0;

  for (std::size_t k = 0; k < info.size(); ++k) {
    if (problem.is_fixed(k)) continue;
    const std::optional<Design>& design = problem.designs[k];
    free_count += design ? design->names.size() : 1;
    if (k != info.primary_parameter()) ++nuisance_count;
  }

  const std::optional<Design>& primary_design = problem.designs[info.primary_parameter()];
  const bool is_constant = range.low == range.high &&
                           (!primary_design || primary_design->offset.empty()) &&
                           (response.censoring.empty() || response.y.size() == 1);
  const bool all_zero =
      info.equivariance == Equivariance::mean_dispersion && range.low == 0 && range.high == 0;
  const double n =
      problem.counts.empty() ? static_cast<double>(response.y.size()) : arrays::sum(problem.counts);
  // Probability weights sum to the row count only up to rounding.
  const double rows = std::max(n, static_cast<double>(response.y.size()));
  if (rows < static_cast<double>(free_count + (nuisance_count > 1 ? 1 : 0))) {
    throw_input_error(
        "{} {} too few to estimate {} parameters; fix some, or choose a simpler model", rows,
        rows == 1 ? "row is" : "rows are", free_count);
  }
  if ((is_constant && nuisance_count > 0) || all_zero) {
    throw_input_error("the response '{}' is {} on every row, so there is no distribution to fit",
                      name, range.low);
  }
}

void check_algorithm(const RegressionProblem& problem) {
  if (problem.algorithm == Algorithm::newton) return;
  const FamilyInfo& info = problem.family->info();
  const bool is_em = problem.algorithm == Algorithm::em;
  const std::string_view name = is_em ? "em" : "ira";
  if (!info.find(is_em ? ParameterRole::slant : ParameterRole::skew)) {
    throw_input_error("the algorithm '{}' is for {}, not {}", name,
                      is_em ? "skewnormal" : "esn, esl, esep, est and esgt", info.name);
  }
  const auto has_design = [](const std::optional<Design>& design) { return design.has_value(); };
  if (!problem.response.is_complete() ||
      std::any_of(problem.designs.begin() + 1, problem.designs.end(), has_design)) {
    throw_input_error(
        "the algorithm '{}' allows no censoring, no truncation and no formula but the location's",
        name);
  }
  if (is_em && (problem.is_fixed(1) || problem.is_fixed(2) ||
                problem.slant_penalty == SlantPenalty::always)) {
    throw_input_error(
        "the algorithm 'em' can neither fix the scale or the slant, nor penalise the slant");
  }
}

}  // namespace

void check_problem(const RegressionProblem& problem, const Table& rows, const std::string& name) {
  const Interval range = arrays::finite_range(problem.response.y);
  check_algorithm(problem);
  check_fixed_values(problem);
  check_support(problem, rows, name, range);
  check_sample_size(problem, name, range);
}

void check_rows(const RegressionProblem& problem, const Table& rows, const std::string& name) {
  check_support(problem, rows, name, arrays::finite_range(problem.response.y));
}

}  // namespace skewfit
